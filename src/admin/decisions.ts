/** The routes that deliver what a task waits for: an approval, a credential or a callback. */
import { z } from "zod";
import type { Route } from "../bindings/routes.js";
import type { EngineContext } from "../engine/context.js";
import { decide, listPendingApprovals } from "../engine/decisions/approvals.js";
import { postCallback } from "../engine/decisions/callbacks.js";
import { supplyCredential } from "../engine/decisions/credentials.js";
import { readSlotToken } from "../engine/decisions/slot-tokens.js";
import { actionRoutes, type OperatorRequest, readRoute } from "./operator.js";
import { parseRequest } from "./parse-request.js";
import { createPayloadReadAuditor } from "./payload-reads.js";

const page = z.object({ pageToken: z.string().optional() });
const denial = z.object({ reason: z.string().min(1).max(2000).optional() });
const supplied = z.object({ credential: z.unknown().optional(), code: z.unknown().optional() });

export function decisionRoutes(engine: EngineContext): Route[] {
  const recordRead = createPayloadReadAuditor(engine.store.commits);

  async function listApprovals({ session, query }: OperatorRequest) {
    const found = await listPendingApprovals(engine, session, parseRequest(page, query).pageToken);
    const taskIds = found.approvals.map(({ taskId }) => taskId);
    await recordRead(session, taskIds);
    return found;
  }

  return [
    readRoute("/approvals", listApprovals, "decide"),
    ...actionRoutes<"approval">({
      "approval.approve": ({ session, id }) => decide(engine, session, { id, approved: true }),
      "approval.deny": ({ session, id, body }) =>
        decide(engine, session, { id, approved: false, ...parseRequest(denial, body) }),
    }),
    {
      method: "POST",
      path: "/_legate/tasks/:taskId/credentials/:name",
      async handle({ session, params, body }) {
        await supplyCredential(engine, session, {
          taskId: params.taskId as string,
          name: params.name as string,
          ...parseRequest(supplied, body),
        });
        return {};
      },
    },
    {
      method: "POST",
      path: "/_legate/callbacks/:token",
      public: true,
      isSignedUrl: ({ token }) => readSlotToken(engine.secret, "callback", token as string) !== undefined,
      async handle({ params, body }) {
        await postCallback(engine, params.token as string, body);
        return {};
      },
    },
  ];
}
