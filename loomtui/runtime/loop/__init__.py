"""The tick and the schedule."""
