"""Day, week and month digests of each conversation, linked to all that they cover."""
