"""Listing, editing and comparing strategies.

`screen.py` lists them. From there, `editor.py` edits one in the text area of `code_area.py`, and `compare.py` shows how
two of them differ.
"""
