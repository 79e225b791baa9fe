"""The cards pane: triage at typing speed.

`board.py` shows the tabs, the list and the current card, which `drawing.py` draws. `pane.py` adds the keys that rule on
a card, and `triage.py` decides which keystrokes count while the list is changing. A draft is edited in `editor.py`, or
written by the model through `drafting.py`. The tabs that list something other than cards, `owed_tab.py` and
`inbox_tab.py`, build on `side_tab.py`.
"""
