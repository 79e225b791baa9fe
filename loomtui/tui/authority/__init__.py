"""Levels of authority, on one screen.

`screen.py` puts three things in one list: the level of each kind of action with its exceptions, each connector's trust,
and the topics whose new values need a card. It changes trust through `loom.connectors`, and the rest through
`loom.authority`.
"""
