"""The commands. Each module exports `command`, and is the command of its name.

A command parses its arguments, calls `Loom` and prints the result. It holds no rules of its own, so that the app and a
script behave alike. `cli/frame.py` has what they all share.
"""
