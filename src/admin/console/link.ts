/** One-time console sign-in links. The token is in the URL's fragment, so no log or link preview sees it. */
import { allSkills } from "../../agent/versions.js";
import { DEFAULT_TENANT } from "../../gate/identity/sessions.js";
import { A2AError } from "../../protocol/errors.js";
import { Replays } from "../../store/replays.js";
import { sealer } from "./cookies.js";
import type { Person } from "./id-token.js";
import type { ConsoleOptions } from "./options.js";
import { randomId } from "./session.js";

const LINK_MS = 60 * 60_000;
const OWN_SCOPES = ["view", "approve", "confirm", "cancel", "admin"].map((name) => `legate.${name}`);

export type Links = NonNullable<ReturnType<typeof createLinks>>;

/** Returns undefined when `auth` is configured and `console.link` is not. */
export function createLinks(options: ConsoleOptions) {
  const { agent, addresses, deployment } = options;
  const { auth, console: settings } = deployment.config;
  const everything = [...OWN_SCOPES, ...allSkills(agent).flatMap((skill) => skill.scopes)];
  const grant = settings.link ?? (auth ? undefined : { tenant: DEFAULT_TENANT, scopes: [...new Set(everything)] });
  if (!grant) return undefined;
  const tokens = sealer<{ id: string; expiresAt: number }>(options, "link");
  return {
    make: () =>
      `${addresses.publicUrl}/console/#link=${tokens.seal({ id: randomId(), expiresAt: Date.now() + LINK_MS })}`,

    async redeem(token: string): Promise<Person> {
      const link = tokens.open(token);
      if (!link || !(await new Replays(deployment).claim(link.id, link.expiresAt))) {
        throw new A2AError(
          "PERMISSION_DENIED",
          "This link has been used or has expired. Restart legate serve for a new one",
        );
      }
      return { issuer: "legate:link", user: "operator", ...grant };
    },
  };
}
