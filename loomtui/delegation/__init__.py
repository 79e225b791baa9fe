"""Outside agents, reached over the Agent Client Protocol.

`talking.py` holds one exchange, in which each thing that the agent asks leave for becomes a card. `actor.py` uses it
to carry out a task that the user handed over (`delegations.py`), and `speaker.py` to let an agent stand in for a chat
model.
"""
