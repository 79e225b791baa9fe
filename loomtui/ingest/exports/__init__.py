"""Chat exports. `readers/json.py` tells them apart; each module turns one item of a file into entries."""
