"""One mail message, whether it came from a file or a server."""
