"""Any MCP server as a connector.

The user's settings (`options.py`) name a tool to poll. `connector.py` calls it, and fills the user's templates
(`templates.py`) from each item of the result to make an entry.
"""
