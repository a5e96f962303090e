"""Statutes and the like, from a folder or an MCP server. The launcher makes and records each look-up."""
