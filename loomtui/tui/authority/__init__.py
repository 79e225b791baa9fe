"""Levels of authority, on one screen."""
