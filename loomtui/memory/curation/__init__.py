"""Draws claims from records' explicit structure, and sets the model reader to work on their prose.

`curation.py` is the service, and works through the queue of new records. `structure.py` takes markers, checkboxes,
front matter and events exactly as written. `checkboxes.py` keeps a task in step with its box, and `dates.py` reads a
date as it was meant when it was written. The readers of prose are in `memory/reading/`.
"""
