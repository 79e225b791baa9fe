"""The command line. A module in `commands/` is a command."""
