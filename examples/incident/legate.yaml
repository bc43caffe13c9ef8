store: sqlite:.legate/legate.db # beside this file, so that no other example shares it

mcp:
  endpoint: true # also offers the skill as an MCP tool, at /mcp
  servers:
    monitoring:
      command: node
      args: [monitoring/server.js]
      tools:
        read_logs: read
        read_metrics: read
