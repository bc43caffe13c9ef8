/** Blocks a caller, revokes a credential or switches off a skill, within the operator's tenant. */

import type { Agent } from "../agent/agent.js";
import { skillsById } from "../agent/versions.js";
import type { Route } from "../bindings/routes.js";
import { targetSchema } from "../config/targets.js";
import { A2AError, invalid } from "../protocol/errors.js";
import { addControl, liftControl, listControls } from "../store/controls.js";
import type { Storage } from "../store/store.js";
import { parsed } from "./body.js";
import { operatorRoute } from "./operator.js";

/** `changed` resolves once this node enforces what the store now holds. */
export function controlRoutes({
  agent,
  storage,
  changed,
}: {
  agent: Agent;
  storage: Storage;
  changed(): Promise<void>;
}): Route[] {
  return [
    operatorRoute("GET", "/controls", async ({ tenant }) => ({
      controls: await listControls(storage.database, tenant),
    })),
    operatorRoute("POST", "/controls", async ({ tenant, session, body }) => {
      const target = parsed(targetSchema, body);
      if (target.kind === "skill" && !skillsById(agent).has(target.skill))
        throw invalid("skill", "is not a skill of this agent");
      const control = await addControl(storage, tenant, target, session);
      await changed();
      return control;
    }),
    operatorRoute("DELETE", "/controls/:id", async ({ session, params }) => {
      if (!(await liftControl(storage, params.id as string, session))) {
        throw new A2AError("NOT_FOUND", "This tenant has no control with that id");
      }
      await changed();
      return {};
    }),
  ];
}
