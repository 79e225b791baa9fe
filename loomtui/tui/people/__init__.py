"""The pages of a person and of a meeting (`pages.py`), and how they are drawn (`drawing.py`)."""
