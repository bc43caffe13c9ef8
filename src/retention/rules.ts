/** Each agent stores its retention periods, so that they still apply after it is renamed or no longer served. */
import sql from "sql-template-tag";
import type { Config } from "../config/index.js";
import type { Deployment } from "../deployment/deployment.js";
import { putSetting } from "../store/settings.js";

export interface RetentionRules {
  agent: string;
  retention: Config["retention"];
  /** See `SweepContext.grace`. */
  grace: number;
}

const PREFIX = "retention ";

export const toRetentionRules = ({ retention, push }: Config, agent: string): RetentionRules => ({
  agent,
  retention,
  grace: push.giveUpAfter,
});

/** The rules are stored encrypted, since they contain tenant names and control what is deleted. */
export async function storeRules({ commits, secret }: Deployment, rules: RetentionRules): Promise<void> {
  const name = PREFIX + rules.agent;
  await commits.commit([putSetting(name, secret.seal(JSON.stringify(rules), name))]);
}

export async function readOtherAgentsRules({ database, secret }: Deployment, agent: string): Promise<RetentionRules[]> {
  const rows = await database.read<{ name: string; value: string }>(
    sql`SELECT name, value FROM settings WHERE name LIKE ${`${PREFIX}%`} AND name <> ${PREFIX + agent}`,
  );
  // JSON stores Infinity as null.
  return rows.map(({ name, value }) =>
    JSON.parse(secret.openTrusted(value, name), (_, each) => each ?? Number.POSITIVE_INFINITY),
  );
}
