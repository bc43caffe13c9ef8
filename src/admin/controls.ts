/** The operator routes for controls, which block a caller, revoke a credential or switch off a skill. */

import type { Agent } from "../agent/agent.js";
import { skillsById } from "../agent/versions.js";
import type { Route } from "../bindings/routes.js";
import { targetSchema } from "../config/operator-input.js";
import { A2AError, invalid } from "../protocol/errors.js";
import { addControl, liftControl, listControls } from "../store/controls.js";
import type { Storage } from "../store/store.js";
import { actionRoutes, readRoute } from "./operator.js";
import { parseRequest } from "./parse-request.js";

interface ControlRoutesOptions {
  agent: Agent;
  storage: Storage;
  /** Resolves once this node enforces the change. */
  changed(): Promise<void>;
}

export function controlRoutes({ agent, storage, changed }: ControlRoutesOptions): Route[] {
  return [
    readRoute("/controls", async ({ tenant }) => ({ controls: await listControls(storage.database, tenant) })),
    ...actionRoutes<"control">({
      async "control.add"({ tenant, session, body }) {
        const target = parseRequest(targetSchema, body);
        if (target.kind === "skill" && !skillsById(agent).has(target.skill))
          throw invalid("skill", "is not a skill of this agent");
        const control = await addControl(storage, tenant, target, session);
        await changed();
        return control;
      },
      async "control.lift"({ session, id }) {
        if (!(await liftControl(storage, id, session))) {
          throw new A2AError("NOT_FOUND", "This tenant has no control with that id");
        }
        await changed();
        return {};
      },
    }),
  ];
}
