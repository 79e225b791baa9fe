"""What the panes and screens share.

A pane builds on `pane.py`, and a full screen on `page.py`. Most hold a list (`rows.py`) and a text with links
(`details.py`), and ask their questions with `dialogs.py` or `form.py`. They call `Loom` through `work.py`, so that keys
keep working meanwhile, and reach one another through `messages.py`. Text from outside must pass through `text.py`
before it is shown.
"""
