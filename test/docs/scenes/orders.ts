import { AgentCard, Role } from "@a2a-js/sdk";
import { AgentEvent, type AgentExecutor } from "@a2a-js/sdk/server";

export const card = AgentCard.fromJSON({ name: "Orders", description: "Echoes", version: "1.0.0", capabilities: {} });

export class OrdersExecutor implements AgentExecutor {
  execute: AgentExecutor["execute"] = async ({ userMessage }, bus) => {
    bus.publish(AgentEvent.message({ ...userMessage, messageId: "echo", role: Role.ROLE_AGENT }));
    bus.finished();
  };

  async cancelTask() {}
}
