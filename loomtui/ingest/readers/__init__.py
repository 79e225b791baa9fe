"""One module for each format, with `read(document)`. Name a new one in `formats.py`."""
