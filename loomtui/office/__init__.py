"""What the user does by hand with their calendar, their mail and the people in them.

Three services live here: `loom.agenda` (`agenda.py`), `loom.mail` (`mail.py`) and `loom.people` (`people.py`). None
of them changes the outside world. Each request becomes a card, and `actions/` carries that out once it is approved.
`event_cards.py` puts the calendar's cards together, for the user and for the `event_propose` operation alike.
`pages.py` gathers what the page of a person or a meeting shows.
"""
