"""The calendar connector: CalDAV to read and write, or an ICS address to read.

`connector.py` reads a span of time, and compares it with the last poll. `changes.py` carries out an action: it edits
the event with `occurrences.py`, saves it through `dav.py`, and reads it back. With no calendar to write to, `file.py`
saves a new event as a file.
"""
