"""A run: one chat turn, tick, brief, piece of background work, or request from another agent.

`run.py` has the `Run` itself. It knows its caller, and holds the two things through which that caller reaches
anything: a `MemoryView` (`view.py`), which is the only filter for local-only material, and a `Desk`
(`cards/desk.py`), which is the only way to a card or an action. `context/` builds the working context that a run
starts from.
"""
