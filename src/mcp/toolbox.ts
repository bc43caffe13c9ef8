import type { Agent } from "../agent/agent.js";
import { AuthoringError } from "../agent/check.js";
import { allSkills } from "../agent/versions.js";
import type { McpServerDefinition } from "../config/mcp.js";
import { exceedsEffect } from "../engine/delegation/delegate.js";
import type { McpTool } from "../engine/ports.js";
import type { ToolServer } from "./tool-server.js";
import type { McpDependencies } from "./transports.js";

/** The configured MCP tools that one agent can call. The first call loads the SDK and connects to the tool's server. */
export class Toolbox {
  readonly tools = new Map<string, McpTool>();
  private readonly started: Promise<ToolServer>[] = [];

  constructor(
    private readonly agent: Agent,
    servers: Record<string, McpServerDefinition>,
    private readonly dependencies: McpDependencies,
  ) {
    for (const [serverName, definition] of Object.entries(servers)) {
      let server: Promise<ToolServer> | undefined;
      for (const [name, terms] of Object.entries(definition.tools)) {
        const call: McpTool["call"] = async (args, context) => {
          server ??= this.start(serverName, definition);
          return (await server).call({ name, args, ...context });
        };
        this.tools.set(`${serverName}.${name}`, { ...terms, secret: definition.bearer, call });
      }
    }
  }

  /** Throws unless every tool that a skill lists is configured, and its effect class does not exceed the skill's. */
  check(): void {
    for (const { id, effect, tools = [] } of allSkills(this.agent)) {
      for (const name of tools) {
        const tool = this.tools.get(name);
        const listing = `Skill "${id}" lists the tool "${name}"`;
        if (!tool)
          throw new AuthoringError(
            `${listing}. Write it as SERVER.TOOL, and give its effect class at mcp.servers.SERVER.tools.TOOL in the configuration`,
          );
        if (exceedsEffect(tool.effect, effect))
          throw new AuthoringError(
            `${listing}, whose effect is ${tool.effect}. A skill with effect: "${effect}" cannot reach it`,
          );
      }
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.started.map(async (server) => (await server).close()));
  }

  private start(name: string, definition: McpServerDefinition): Promise<ToolServer> {
    const { agent, dependencies } = this;
    const client = { name: agent.name, version: agent.version };
    const options = { client, egress: dependencies.egress, log: dependencies.log.child({ mcpServer: name }) };
    const server = import("./tool-server.js").then(({ ToolServer }) => new ToolServer(definition, options));
    this.started.push(server);
    return server;
  }
}
