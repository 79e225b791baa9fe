"""Chat exports. Each module turns one program's layout into entries with their authors and times.

`readers/json.py` tells the JSON ones apart by their keys, and `readers/text.py` recognises WhatsApp's lines.
"""
