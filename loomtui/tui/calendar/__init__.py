"""The calendar screen.

`screen.py` shows a week of events, or one day with its free times. To add, move or cancel an event it calls
`changes.py`, which asks for the details, has `loom.agenda` make a card, and shows that card. The pages in `tui/people/`
use `changes.py` too.
"""
