# In the repository's root, where the other legate commands look for it.
store: sqlite:../../.legate/legate.db

mcp:
  endpoint: true # also offers the skill as an MCP tool, at /mcp
  servers:
    monitoring:
      command: node
      args: [monitoring/server.js]
      tools:
        read_logs: read
        read_metrics: read
