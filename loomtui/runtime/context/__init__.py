"""The working context."""
