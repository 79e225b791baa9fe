"""Conversations: a turn, its prompt, its tools and its trace."""
