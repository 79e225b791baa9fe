"""Config, paths, the keyring and the clock.

Other packages are handed one `Settings` (`settings.py`). It holds the paths (`paths.py`), the clock (`clock.py`) and
the checked config (`config.py`, with its tables in `sections/`). The other modules deal with the machine: its keyring,
locks between processes, waits that may never end, and the log of bugs.
"""
