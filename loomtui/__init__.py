"""loomtui: knows what is still true, shows why, and asks before it acts."""

__version__ = "0.1.0"
