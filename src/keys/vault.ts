import { getOrInitSetting } from "../store/open.js";
import type { Storage } from "../store/store.js";
import { KeyError } from "./errors.js";
import type { Secret } from "./secret.js";

/** A store, with the secret and the environment name that its signing keys and API keys are encrypted under. */
export interface Vault extends Storage {
  secret: Secret;
  environment: string;
}

/** Records the environment's name in a new store. Throws if the store was created for another environment. */
export async function openVault(
  { database, commits, secret }: Omit<Vault, "environment">,
  environment: string,
): Promise<Vault> {
  const madeFor = await getOrInitSetting(database, "environment", environment);
  if (madeFor === environment) return { database, commits, secret, environment };
  const problem = `This store and its keys were made for ${madeFor}, and the environment is ${environment}`;
  throw new KeyError("WRONG_ENVIRONMENT", `${problem}. Give each environment a store of its own`);
}

/** Formats the timestamps that are set as ISO 8601, and omits the rest. */
export function isoTimes(times: Record<string, number | undefined>): Record<string, string> {
  const set = Object.entries(times).filter((entry): entry is [string, number] => entry[1] !== undefined);
  return Object.fromEntries(set.map(([name, time]) => [name, new Date(time).toISOString()]));
}
