"""Runs strategies in confined worker processes.

`strategies.py` is the service. It finds the files (`files.py`), falls back on the last version that loaded
(`versions.py`), and opens a session for each run (`session.py`). A session borrows a warm worker from `pool.py`.
`start.py` starts workers, and `process.py` talks to one without trusting it. The code that runs inside a worker is in
`worker/`.
"""
