/** Builds the service that callers use, by wrapping the engine's operations. */
import type { HostContext } from "../deployment/host-context.js";
import type { Engine } from "../engine/engine.js";
import type { CallContext, EventStream, Service } from "../engine/service.js";
import { withReplies } from "../gateway/relay/replies.js";
import { OPERATIONS } from "../protocol/operations.js";
import type { Push } from "../push/push.js";
import type { GroupCommit } from "../store/group-commit.js";

interface ServiceParts {
  engine: Engine;
  push: Push;
  /** Absent when the agent has no private skill. */
  getExtendedCard: Service["GetExtendedAgentCard"] | undefined;
}

export function buildService({ agent, deployment }: HostContext, { engine, push, getExtendedCard }: ServiceParts) {
  const { config, commits, telemetry } = deployment;
  // The engine's own operations already fail fast while the store is down.
  const webhookOperations = Object.entries(push.operations(engine.context)).map(([name, handle]) => [
    name,
    (request: never, call: CallContext) => engine.health.failFast<unknown>(() => handle(request, call)),
  ]);
  const operations: Service = { ...engine.service, ...Object.fromEntries(webhookOperations) };
  /** Innermost first. A wrapper that is turned off returns the service unchanged, and so costs nothing. */
  const wrappers: ((inner: Service) => Service)[] = [
    (inner) => (getExtendedCard ? { ...inner, GetExtendedAgentCard: getExtendedCard } : inner),
    (inner) => (config.audit.reads ? withAuditedReads(inner, commits) : inner),
    (inner) => telemetry.tracing?.traceRequests(inner, agent.name) ?? inner,
    (inner) => telemetry.metrics?.measureRequests(inner, agent.name) ?? inner,
  ];
  const service = wrappers.reduce((inner, wrap) => wrap(inner), operations);
  // When an upstream agent answers with a Message, A2A callers get that Message. MCP callers get the relay's task.
  return { service, a2aService: agent.upstream ? withReplies(service, engine.context) : service };
}

const READS = [
  "GetTask",
  "ListTasks",
  "SubscribeToTask",
  "GetTaskPushNotificationConfig",
  "ListTaskPushNotificationConfigs",
  "GetExtendedAgentCard",
] as const;

type Read = (request: { id?: string; taskId?: string }, call: CallContext) => Promise<unknown>;

/** Commits an audit record of each read before returning its answer. */
function withAuditedReads(service: Service, commits: GroupCommit): Service {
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
