"""Hybrid search over all four layers. `recall.py` is the way in."""
