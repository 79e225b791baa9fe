"""The connectors screen and its set-up form."""
