"""The command line.

`main.py` is the entry point. It imports only the module in `commands/` that was asked for, or opens the app
(`launch.py`). `frame.py` gives a command its open `Loom`, `--json` and plain errors, and `output.py` prints its result.
The `*_lines.py` modules turn values into text for the commands that share them.
"""
