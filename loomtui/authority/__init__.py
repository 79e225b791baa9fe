"""How far loomtui may go by itself.

The user sets a level for each kind of action, in general or for one target, and `rules.py` keeps those. `decision.py`
is the pure function from levels to a verdict: do it, ask, or refuse. `tokens.py` has the tokens that let programs
call in. Nothing here knows what an action does; `actions/gate.py` brings the two together.
"""
