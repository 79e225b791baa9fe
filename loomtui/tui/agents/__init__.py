"""The screen of outside agents."""
