"""What loomtui can do, and how it is done.

An `Action` is stored data: a name, a target and a payload. Each name has one subclass of `ActionKind` (`kind.py`),
which says what the action will do, when it may run unasked, how it is carried out and what follows. `catalog.py`
lists them. `gate.py` decides whether an action may go ahead. `executor.py` then acts once, reads the world back, and
leaves the receipt to `write_back.py`.
"""
