"""Any MCP server as a connector."""
