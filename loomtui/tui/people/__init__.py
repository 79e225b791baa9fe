"""The pages of a person and of a meeting.

`pages.py` has the two screens and their keys. Each gets its content from `loom.people`, and `drawing.py` turns that
into lines that can be opened. The list of all people is in `tui/memory/people.py`.
"""
