import type { Caller } from "../agent/caller.js";
import { skillsById } from "../agent/versions.js";
import type { Route } from "../bindings/routes.js";
import type { EngineContext } from "../engine/context.js";
import { requireScopes } from "../gate/scopes.js";
import { hasPermission } from "./operator.js";

export interface Me {
  caller: Caller;
  issuer: string;
  expiresAt?: string | undefined;
  /** `skills` lists every skill for an operator, and the usable ones for any other caller. */
  agent: { name: string; version: string; skills: string[] };
}

/** Describes the caller and the agent, for the console. */
export function meRoute({ agent, gate }: EngineContext): Route {
  return {
    method: "GET",
    path: "/_legate/me",
    handle({ session }): Me {
      const { caller, issuer, expiresAt } = session;
      if (session.anonymous) requireScopes(caller, ["legate.view"]);
      const operator = hasPermission(caller, "view");
      const skills = (operator ? [...skillsById(agent).values()] : gate.usableSkills(session)).map(({ id }) => id);
      return {
        caller,
        issuer,
        expiresAt: expiresAt === undefined ? undefined : new Date(expiresAt).toISOString(),
        agent: { name: agent.name, version: agent.version, skills },
      };
    },
  };
}
