"""Day, week and month digests of each conversation, linked to all that they cover.

`digests.py` finds the periods that need a digest, and has the background model write it. Where no model may,
`extracts.py` picks the sentences that best stand for the conversation.
"""
