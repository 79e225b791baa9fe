"""Frozen values and their rules. Nothing here does I/O, and every other package may import it.

Read `records.py`, `claims.py`, `cards.py` and `actions.py` first, in that order: a record gives rise to claims, a claim
to a card, and an approved card to an action with its receipt. `readings.py` says what a record's words do, and
`topics.py` decides which claim holds. `plain.py` gives any of these values its public JSON form.
"""
