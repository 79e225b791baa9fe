"""Clients for other programs.

`mcp.py` connects to an MCP server, for chat tools and for the MCP connector. `acp.py` sends one prompt to an outside
agent. `tls.py` holds the rules for encrypted connections, and `failures.py` says in one line why a server could not be
reached. The connectors use those two as well.
"""
