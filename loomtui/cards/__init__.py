"""Cards: the places where loomtui stops for a person to decide.

A card comes from a watcher, which looks at the store (`watchers/`), or from a run, through its desk (`desk.py`). Both
end in `card_writer.py`. `upkeep.py` keeps cards true as their causes change, `rulings.py` has the user's gestures,
and `drafts.py` says who may rewrite a draft. `cards.py` is the service that front ends call.
"""
