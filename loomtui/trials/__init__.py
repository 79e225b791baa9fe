"""Tries a strategy out on a store of its own, so that its author can tell that it works.

`fixture.py` opens a temporary store in which real turns and ticks run, in the real sandbox. Only the models are
stand-ins (`scripted.py`). `check.py` calls every hook there once, on sample material. `testing.py` runs the tests that
the author keeps beside the strategy, whose form is in `cases.py`.
"""
