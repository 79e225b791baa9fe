"""Goals, the frontier of tasks, and planning."""
