/** One-time console sign-in links. The token is in the URL's fragment, so no log or link preview sees it. */
import { allSkills } from "../../agent/versions.js";
import type { Route } from "../../bindings/routes.js";
import { DEFAULT_TENANT } from "../../gate/identity/sessions.js";
import { permissionDenied } from "../../protocol/errors.js";
import { ReplayStore } from "../../store/replays.js";
import { operatorRoute } from "../operator.js";
import { createSealer } from "./cookies.js";
import type { ConsoleUser } from "./id-token.js";
import type { ConsoleOptions } from "./options.js";
import { randomId } from "./session.js";

const LINK_MS = 60 * 60_000;
const LEGATE_SCOPES = ["view", "approve", "confirm", "cancel", "admin"].map((name) => `legate.${name}`);

export type SignInLinks = NonNullable<ReturnType<typeof createSignInLinks>>;

/** Returns undefined when `auth` is configured and `console.link` is not. */
export function createSignInLinks(options: ConsoleOptions) {
  const { agent, addresses, deployment } = options;
  const { auth, console: settings } = deployment.config;
  const allScopes = [...LEGATE_SCOPES, ...allSkills(agent).flatMap((skill) => skill.scopes)];
  const grant = settings.link ?? (auth ? undefined : { tenant: DEFAULT_TENANT, scopes: [...new Set(allScopes)] });
  if (!grant) return undefined;
  const tokens = createSealer<{ id: string; expiresAt: number }>(options, "link");
  return {
    make: () =>
      `${addresses.publicUrl}/console/#link=${tokens.seal({ id: randomId(), expiresAt: Date.now() + LINK_MS })}`,

    async redeem(token: string): Promise<ConsoleUser> {
      const link = tokens.open(token);
      if (!link || !(await new ReplayStore(deployment).claim(link.id, link.expiresAt))) {
        throw permissionDenied(
          `This link has been used or has expired. ${auth ? "Restart legate serve" : "Run legate console"} for a new one`,
        );
      }
      return { issuer: "legate:link", user: "operator", ...grant };
    },
  };
}

/** Serves `legate console`. Only a development server answers, since a link can grant more than its requester has. */
export function newLinkRoute({ deployment }: ConsoleOptions, links: SignInLinks | undefined): Route {
  return operatorRoute({ method: "POST", path: "/console/link", needs: "admin" }, ({ tenant }) => {
    if (!links || deployment.config.auth || tenant !== DEFAULT_TENANT)
      throw permissionDenied("Only a development server makes sign-in links on request");
    return { link: links.make() };
  });
}
