"""Live sources, such as a mailbox or a calendar.

`protocol.py` says what a connector is, and `kinds.py` lists the kinds. Each kind has a module or a package of its name.
`hub.py` is the service: it sets connectors up and knows their trust and health. It reads through `syncing.py`, which
stores each batch together with its cursor, and acts through `acting.py`. `credentials.py`, `web.py` and `blocking.py`
are helpers that the kinds share.
"""
