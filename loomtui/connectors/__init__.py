"""Live sources. `protocol.py` says what a connector is, `kinds.py` lists them and `hub.py` runs them."""
