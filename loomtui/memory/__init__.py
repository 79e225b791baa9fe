"""Intake, claims, recall, curation, summaries and retention. Reports changes and makes no cards."""
