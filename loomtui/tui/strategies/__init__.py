"""Listing, editing and comparing strategies."""
