import { z } from "zod";
import type { Route } from "../bindings/routes.js";
import type { Deployment } from "../deployment/deployment.js";
import { A2AError } from "../protocol/errors.js";
import { DeadLetters } from "../push/dead-letters.js";
import { actionRoutes, readRoute } from "./operator.js";
import { parseRequest } from "./parse-request.js";

const pageSchema = z.object({ pageToken: z.uuid("must be a nextPageToken").or(z.literal("")).optional() });

/** Lets operators list and replay the webhook deliveries that failed for good. */
export const deadLetterRoutes = (deployment: Deployment, wakeDispatcher: () => void): Route[] => [
  readRoute("/dead-letters", ({ tenant, query }) =>
    new DeadLetters(deployment, tenant).list(parseRequest(pageSchema, query).pageToken),
  ),
  ...actionRoutes<"push">({
    async "push.replay"({ tenant, session, id }) {
      if (!(await new DeadLetters(deployment, tenant).replay(id, session))) {
        throw new A2AError("NOT_FOUND", "This tenant has no dead letter with that id");
      }
      wakeDispatcher();
      return {};
    },
  }),
];
