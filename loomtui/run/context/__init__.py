"""The working context: the small, true picture that a run starts from.

`builder.py` gathers candidates from the store, `parts.py` words each as a line, and `fitting.py` fits them to a budget.
"""
