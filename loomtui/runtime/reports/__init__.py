"""`resume` and the briefs: written from the store, with no model."""
