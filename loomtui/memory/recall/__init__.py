"""Search by words and by meaning, over records and claims alike.

`recall.py` is the service. It has `query.py` read the query for `searcher.py`, which works on `catalog.py`, a small
copy in memory of every item. `evidence.py` and `names.py` say how each item bears on the query, `ranking.py` sums
that up, and `focus.py` reorders the turns of long conversations. `hits.py` then marks what is outdated,
`revisions.py` puts newer values first, and `excerpts.py` picks the passage to show.
"""
