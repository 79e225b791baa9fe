"""Turns ordinary prose into state.

Each record gets one `Reading` (see `domain/readings.py`), which says what its words do. Whoever made the reading,
`effects.apply` stores it and carries it out: it makes commitments and claims, settles what was open, and marks what
seems to have changed. Applying a second reading of a record first takes back what the first one did.
"""
