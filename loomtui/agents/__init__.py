"""Front ends for other agents: MCP, HTTP, and the plugin with its skills.

`mcp_server.py` offers the operations as MCP tools, and `http/` serves them beside the HTTP API. `caller.py` says who is
calling over HTTP. `clients.py` writes the files with which a coding agent finds loomtui. Handing work the other way, to
an outside agent, is in `delegation/`.
"""
