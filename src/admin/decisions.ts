/** The routes by which approvals, credentials, callbacks and findings reach a task. */
import { z } from "zod";
import type { Route } from "../bindings/routes.js";
import type { EngineContext } from "../engine/context.js";
import { decide, pendingApprovals } from "../engine/decisions/approvals.js";
import { postCallback } from "../engine/decisions/callbacks.js";
import { supplyCredential } from "../engine/decisions/credentials.js";
import { settleOutcome } from "../engine/decisions/settle.js";
import { readLink } from "../engine/links.js";
import { parsed } from "./body.js";
import { payloadReads } from "./payload-reads.js";

const note = z.string().min(1).max(2000);
const page = z.object({ pageToken: z.string().optional() });
const denial = z.object({ reason: note.optional() });
const supplied = z.object({ credential: z.unknown().optional(), code: z.unknown().optional() });
const finding = z.object({ happened: z.boolean(), note });

export function decisionRoutes(engine: EngineContext): Route[] {
  const recordRead = payloadReads(engine.store.commits);
  return [
    {
      method: "GET",
      path: "/_legate/approvals",
      async handle({ session, query }) {
        const found = await pendingApprovals(engine, session, parsed(page, query).pageToken);
        await recordRead(
          session,
          found.approvals.map(({ taskId }) => taskId),
        );
        return found;
      },
    },
    {
      method: "POST",
      path: "/_legate/approvals/:id/approve",
      handle: ({ session, params }) => decide(engine, session, { id: params.id as string, approved: true }),
    },
    {
      method: "POST",
      path: "/_legate/approvals/:id/deny",
      handle: ({ session, params, body }) =>
        decide(engine, session, { id: params.id as string, approved: false, reason: parsed(denial, body).reason }),
    },
    {
      method: "POST",
      path: "/_legate/tasks/:taskId/credentials/:name",
      async handle({ session, params, body }) {
        await supplyCredential(engine, session, {
          taskId: params.taskId as string,
          name: params.name as string,
          ...parsed(supplied, body),
        });
        return {};
      },
    },
    {
      method: "POST",
      path: "/_legate/tasks/:taskId/settle",
      handle: ({ session, params, body }) =>
        settleOutcome(engine, session, { taskId: params.taskId as string, ...parsed(finding, body) }),
    },
    {
      method: "POST",
      path: "/_legate/callbacks/:token",
      public: true,
      vouches: ({ token }) => readLink(engine.secret, "callback", token as string) !== undefined,
      async handle({ params, body }) {
        await postCallback(engine, params.token as string, body);
        return {};
      },
    },
  ];
}
