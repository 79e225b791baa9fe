"""The background loop.

`loop.py` elects one process to lead, and starts a run whenever `schedule.py` or new material calls for one. `tick.py`
is what such a run does: sync, make cards, show a strategy what is new (`signals.py`), and do a share of the deferred
work, of which the background model's part is in `thinking/`.
"""
