"""The GitHub connector.

`connector.py` polls and comments through `api.py`, which deals with paging and rate limits. `items.py` turns issues,
pull requests and comments into entries.
"""
