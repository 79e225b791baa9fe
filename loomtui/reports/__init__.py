"""What loomtui tells the user unasked, written from the store with no model.

`parts.py` has the paragraphs that `resume.py` and `briefs.py` put together. `activity.py` reads the audit log, and
`doctor.py` checks every part of the installation.
"""
