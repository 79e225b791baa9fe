"""The HTTP API of `loomtui serve`."""
