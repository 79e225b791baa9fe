"""Today, the view that the chat pane opens on.

`loom.today` (`reports/today.py`) decides what the day holds, and `rows.py` turns that into rows. `view.py` shows them,
reloads when the store changes, and has the keys that act on a row. It rewords a task or gives it a date with the
dialogs in `tui/goals/editing.py`.
"""
