"""The tools that a model can use in chat."""
