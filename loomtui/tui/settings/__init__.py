"""The settings screen.

`rows.py` lists the settings that it offers, and `screen.py` shows them and writes each change to `config.toml`.
"""
