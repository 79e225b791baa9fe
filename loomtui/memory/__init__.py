"""What loomtui knows: records, claims, recall, summaries and retention. It makes no cards.

`memory.py` hands out the services. Text comes in through `intake.py`, and `filing.py` stores it as records. `reading/`
and `curation/` draw claims from those. Every claim enters through `stating.py`, and `standing.py` keeps its status
true. `ledger.py` is the service for claims, with the user's own changes in `rulings.py`.

`recall/` searches it all, `digests/` summarises it, `browse.py` lists it, and `eraser.py` forgets.
"""
