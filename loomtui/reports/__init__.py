"""What loomtui tells the user unasked, written from the store with no model.

`today.py` builds the view of the day, and `visits.py` knows when the user last looked. `resume.py` and `briefs.py` draw
on that view, and on the paragraphs in `parts.py`. `operations.py` offers reports to models and other agents, and
`notices.py` tells the user's phone of urgent cards. `activity.py` reads the audit log, and `doctor.py` checks every
part of the installation.
"""
