"""Reading a thread (`thread.py`) and writing a mail (`compose.py`), which ends in a card."""
