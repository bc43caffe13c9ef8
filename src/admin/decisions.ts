/** The routes that deliver what a task waits for: an approval, a credential or a callback. */
import { z } from "zod";
import type { Route } from "../bindings/routes.js";
import type { EngineContext } from "../engine/context.js";
import { approve, deny } from "../engine/decisions/approvals.js";
import { postCallback } from "../engine/decisions/callbacks.js";
import { supplyCredential } from "../engine/decisions/credentials.js";
import { getPendingApproval, listPendingApprovals } from "../engine/decisions/pending-approvals.js";
import { readSlotToken } from "../engine/decisions/slot-tokens.js";
import type { JsonObject } from "../protocol/types.js";
import { isObject } from "../protocol/values.js";
import { actionRoutes, type OperatorRequest, readRoute } from "./operator.js";
import { parseRequest } from "./parse-request.js";
import { createPayloadReadAuditor } from "./payload-reads.js";

const pageQuery = z.object({ pageToken: z.string().optional() });
// Both are strict: a misspelled `args` must not approve the arguments that it was meant to replace.
const vote = z.strictObject({
  args: z.custom<JsonObject>(isObject, "must be an object with the fields to change").optional(),
  seen: z.int().min(0).optional(),
});
const denyBody = z.strictObject({ reason: z.string().min(1).max(2000).optional() });
const credentialBody = z.object({ credential: z.unknown().optional(), code: z.unknown().optional() });

export function decisionRoutes(engine: EngineContext): Route[] {
  const recordRead = createPayloadReadAuditor(engine.store.commits);

  async function listApprovals({ session, query }: OperatorRequest) {
    const found = await listPendingApprovals(engine, session, parseRequest(pageQuery, query).pageToken);
    const taskIds = found.approvals.map(({ taskId }) => taskId);
    await recordRead(session, taskIds);
    return found;
  }

  async function getApproval({ session, id }: OperatorRequest) {
    const approval = await getPendingApproval(engine, session, id);
    await recordRead(session, [approval.taskId]);
    return approval;
  }

  return [
    readRoute("/approvals", listApprovals, "decide"),
    readRoute("/approvals/:id", getApproval, "decide"),
    ...actionRoutes<"approval">({
      "approval.approve": ({ session, id, body }) => approve(engine, session, { id, ...parseRequest(vote, body) }),
      "approval.deny": ({ session, id, body }) => deny(engine, session, { id, ...parseRequest(denyBody, body) }),
    }),
    {
      method: "POST",
      path: "/_legate/tasks/:taskId/credentials/:name",
      async handle({ session, params, body }) {
        await supplyCredential(engine, session, {
          taskId: params.taskId as string,
          name: params.name as string,
          ...parseRequest(credentialBody, body),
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
