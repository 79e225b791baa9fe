"""Goals, and the tasks under them.

Both are claims. `tree.py` works out each task's state from its claim, its mark and the clock. `task_changes.py` moves a
task on, whoever asks, and `frontier.py` is the service that the user's front ends call.
"""
