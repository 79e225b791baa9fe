"""The memory browser.

`pane.py` lists one layer at a time. `listing.py` fetches only the rows near the view, and `lines.py` draws each.
Opening a row shows its page (`pages.py`) in `reader.py`, which keeps the way back. `changes.py` has the dialogs that
change a claim. `people.py` and `sources.py` are screens of their own.
"""
