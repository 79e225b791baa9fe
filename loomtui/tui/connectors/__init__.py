"""The connectors screen.

`screen.py` lists the connectors with their health. Adding one opens `form.py`, which builds its fields from that kind's
options.
"""
