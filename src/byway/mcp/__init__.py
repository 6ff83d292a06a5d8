"""The MCP server, through which agents file, ask and look things up."""
