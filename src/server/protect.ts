/** What the guard adds to the engine's operations. The sends are left as they are. */
import type { Agent } from "../agent/agent.js";
import type { Call, EventStream, Service } from "../engine/service.js";
import type { Gate } from "../gate/gate.js";
import type { A2AError } from "../protocol/errors.js";
import { OPERATIONS } from "../protocol/operations.js";
import type { GroupCommit } from "../store/group-commit.js";
import { hasExtendedCard } from "./card.js";
import type { Cards } from "./cards.js";

export function withExtendedCard(
  service: Service,
  { agent, gate, cards, signInFirst }: { agent: Agent; gate: Gate; cards: Cards; signInFirst(): A2AError },
): Service {
  if (!hasExtendedCard(agent)) return service;
  return {
    ...service,
    async GetExtendedAgentCard(_, { session }) {
      if (session.anonymous) throw signInFirst();
      await gate.permit(session, OPERATIONS.GetExtendedAgentCard.action);
      return cards.extended(gate.usableBy(session));
    },
  };
}

const READS = [
  "GetTask",
  "ListTasks",
  "SubscribeToTask",
  "GetTaskPushNotificationConfig",
  "ListTaskPushNotificationConfigs",
  "GetExtendedAgentCard",
] as const;

type Read = (request: { id?: string; taskId?: string }, call: Call) => Promise<unknown>;

/** A read is on record before its answer is given. */
export function withAuditedReads(service: Service, commits: GroupCommit): Service {
  const audited = READS.map((name): [string, Read] => [
    name,
    async (request, call) => {
      const { action, streaming } = OPERATIONS[name];
      const answer = await (service[name] as Read)(request, call);
      try {
        await commits.commit([], [{ action, by: call.session, task: request.taskId ?? request.id }]);
      } catch (error) {
        if (streaming) (answer as EventStream).close();
        throw error;
      }
      return answer;
    },
  ]);
  return { ...service, ...Object.fromEntries(audited) };
}
