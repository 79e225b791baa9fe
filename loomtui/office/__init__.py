"""What the user does by hand with their calendar, their mail and the people in them.

`agenda.py` is `loom.agenda`. Its reads are thin, since `memory/agenda.py` works the agenda out.
"""
