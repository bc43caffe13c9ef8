/** The operator routes for controls, which block a caller, revoke a credential or switch off a skill. */
import { z } from "zod";
import type { Agent } from "../../agent/agent.js";
import { skillsById } from "../../agent/versions.js";
import type { Route } from "../../bindings/routes.js";
import { targetSchema } from "../../config/operator-input.js";
import { A2AError, invalid } from "../../protocol/errors.js";
import { listControls } from "../../store/controls.js";
import { actionRoutes, readRoute } from "../operator.js";
import { parseRequest } from "../parse-request.js";
import { checkAndAddControl, describeControls, findAndLiftControl } from "./changes.js";
import type { ControlScope } from "./known.js";

interface ControlRoutesOptions extends Omit<ControlScope, "tenant"> {
  agent: Agent;
  /** Resolves once this node enforces the change. */
  changed(): Promise<void>;
}

const addition = z.looseObject({ dryRun: z.boolean().optional(), force: z.boolean().optional() });

export function controlRoutes({ agent, vault, config, changed }: ControlRoutesOptions): Route[] {
  return [
    readRoute("/controls", async ({ tenant }) => ({
      controls: await describeControls({ vault, config, tenant }, await listControls(vault.database, tenant)),
    })),
    ...actionRoutes<"control">({
      async "control.add"({ tenant, session, body }) {
        const { dryRun, force, ...fields } = parseRequest(addition, body);
        const target = parseRequest(targetSchema, fields);
        const skills = skillsById(agent);
        if (target.kind === "skill" && !skills.has(target.skill))
          throw invalid("skill", "is not a skill of this agent");
        const control = await checkAndAddControl({ vault, config, tenant, by: session, skills, dryRun, force }, target);
        await changed();
        return control;
      },
      async "control.lift"({ session, id }) {
        if (!(await findAndLiftControl({ vault, config, by: session }, id))) {
          throw new A2AError("NOT_FOUND", "This tenant has no control with that id");
        }
        await changed();
        return {};
      },
    }),
  ];
}
