"""Draws claims from records: from their structure always, and from their prose where there is a model."""
