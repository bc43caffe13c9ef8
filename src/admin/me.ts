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
  /** `skills` names them all for an operator, and for anyone else those that they may use. */
  agent: { name: string; version: string; skills: string[] };
}

/** Whom a credential stands for. */
export function meRoute({ agent, gate }: EngineContext): Route {
  return {
    method: "GET",
    path: "/_legate/me",
    handle({ session }): Me {
      const { caller, issuer, expiresAt } = session;
      if (session.anonymous) requireScopes(caller, ["legate.view"]);
      const operator = hasPermission(caller, "view");
      const skills = (operator ? [...skillsById(agent).values()] : gate.usableBy(session)).map(({ id }) => id);
      return {
        caller,
        issuer,
        expiresAt: expiresAt === undefined ? undefined : new Date(expiresAt).toISOString(),
        agent: { name: agent.name, version: agent.version, skills },
      };
    },
  };
}
