"""The agenda by day and week (`screen.py`), and the questions that lead to a card for an event (`changes.py`)."""
