"""Watchers: each turns one kind of cause into proposals for cards.

A watcher is a function that reads the store, and yields a `Proposal` for each cause that holds now. It writes nothing:
`cards/upkeep.py` compares its proposals with the open cards, and makes, updates or closes those. `watcher.py` defines
what a watcher is given, and `table.py` lists them all.
"""
