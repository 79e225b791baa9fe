"""Each module here exports `command`, and is the command of its name. See `cli/frame.py`."""
