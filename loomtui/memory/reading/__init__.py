"""Turns ordinary prose into state.

Each record gets one `Reading` (see `domain/readings.py`), which says what its words do. Whoever made the reading,
`effects.apply` stores it and carries it out: it makes commitments and claims, settles what was open, and marks what
seems to have changed. Applying a second reading of a record first takes back what the first one did.

The built-in reader needs no language model. `reader` takes records off the queue, newest first. `sentences` cuts one
up, `scoring` runs the trained `classifier` over its `features` and blends in the `network`, and `built_in` weighs those
scores with the headers, the history and the user's `lessons`. That reading says only that some words deliver or change
*something*. `matching` then finds what, by comparing them with the open claims: `settling` for commitments and
`changing` for the rest.

`owed` lists the commitments that result, and `mail_rulings` holds what the user can say about a mail.
"""
