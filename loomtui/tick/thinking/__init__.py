"""What a model does in a tick: drafts, plans and low-risk tasks. All of it only proposes."""
