"""Trains the built-in reader: `make train`. `docs/reading.md` describes the data and the method."""
