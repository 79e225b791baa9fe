"""Goals, hypotheses and tasks as a tree."""
