"""Goals, hypotheses and tasks as a tree.

`screen.py` holds the keys, `drawing.py` turns the tree into rows and details, and `editing.py` has the dialogs that
change a task or a goal.
"""
