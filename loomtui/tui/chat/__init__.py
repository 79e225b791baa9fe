"""The chat pane.

`pane.py` joins the transcript (`transcript.py`) and the place where the user types (`composer.py`). Each message is a
widget from `message.py`, whose Markdown `typesetting.py` lays out. Slash commands (`commands.py`) and the keys on a
message (`gestures.py`) reach the pane through `surface.py`. `inspector.py`, `conversations.py` and `options.py` are the
screens that open from it.
"""
