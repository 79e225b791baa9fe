"""What runs inside a worker. It imports only `strategy/` and `domain/`.

`main.py` first shuts the process in (`confine.py`), and only then loads the strategy (`loading.py`). It finds the
strategy's hooks, tools and commands with `methods.py`, and exchanges JSON messages with the host through `wire.py`.
`preload.py` imports ahead of time what every worker needs.
"""
