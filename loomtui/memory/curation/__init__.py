"""Draws claims from records' explicit structure, and sets the model reader to work on their prose."""
