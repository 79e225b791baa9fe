"""Watchers: each turns one kind of cause into proposals. `table.py` lists them."""
