"""The app. It holds no rules: everything it does is a call on the facade.

`app.py` and `main_screen.py` are the frame, `places.py` lists the full screens, and each feature has a folder.
What they share is in `widgets/`:

    pane.py      Pane, the base of the three panes          page.py    Page, the base of a full screen
    dialogs.py   Ask, Confirm and Choose                    rows.py    RowList, a list of any length
    text.py      shown() and line(), for outside text       work.py    attempt(), follow(), progress_of()
    editor.py    edit_outside(), for $EDITOR                messages.py  what one pane asks of another
    details.py   Details, a scrolling text with links       pictures.py  bars and sparklines
    tabs.py      tab_strip(), a row of tabs

Every `Binding` has an id of the form `area.action` and a description. Help, the palette, the hints at the
bottom (`show=True`, in order, as many as fit) and remapping are all built from those. Colours come from the
theme (`$primary`, `$accent`, `$warning`, `$error`, `$success`, `dim`), and never carry a meaning alone.
"""
