/** The operator routes that list the failures of `reply` skills, and read their errors. */
import { z } from "zod";
import type { Route } from "../bindings/routes.js";
import type { EngineContext } from "../engine/context.js";
import { isoTime } from "../engine/machine/update.js";
import { A2AError } from "../protocol/errors.js";
import { FailedReplies, type FailedReply } from "../store/failed-replies.js";
import { readRoute } from "./operator.js";
import { pageTokenSchema, parseRequest } from "./parse-request.js";

export interface FailedReplyPage {
  replies: (FailedReply & { at: string })[];
  nextPageToken: string;
}

const pageSchema = z.object({ pageToken: pageTokenSchema(/^([0-9a-f-]{36})?$/).optional() });

export function failedReplyRoutes({ agent, store }: EngineContext): Route[] {
  const failedIn = (tenant: string) => new FailedReplies(store.database, { tenant, agent: agent.name });
  return [
    readRoute("/failed-replies", async ({ tenant, query }): Promise<FailedReplyPage> => {
      const { replies, next } = await failedIn(tenant).list(parseRequest(pageSchema, query).pageToken || undefined);
      return {
        replies: replies.map(({ id, skill, at }) => ({ id, skill, at: isoTime(at) })),
        nextPageToken: next ?? "",
      };
    }),
    readRoute("/failed-replies/:id", async ({ tenant, session, id }) => {
      const error = await failedIn(tenant).error(id);
      if (!error) throw new A2AError("NOT_FOUND", "This tenant has no failed reply with that error id");
      await store.commits.commit([], [{ action: "payload.read", by: session, detail: { errorId: id } }]);
      return { error };
    }),
  ];
}
