"""The HTTP API of `loomtui serve`.

`server.py` puts the parts together. A request first passes `guard.py`, which checks its host, origin, token and size.
It then reaches a handler in `routes.py`, to which `routing.py` has added its scope and its caller. `bodies.py` and
`shapes.py` describe requests and answers for OpenAPI, and `events.py` streams changes.
"""
