"""loomtui: knows what is still true, shows why, and asks before it acts.

Start at `loom.py`. Its `Loom` wires the other packages together, and the three front ends (`tui/`, `cli/` and
`agents/`) all work through it. `docs/architecture.md` says how the packages are layered.
"""

__version__ = "0.2.0"
