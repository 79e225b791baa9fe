"""Front ends for other agents: MCP, HTTP, and the plugin with its skills."""
