"""The REST API, the OpenAI-compatible endpoint and the MCP server."""
