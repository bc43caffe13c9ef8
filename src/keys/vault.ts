import { remember } from "../store/open.js";
import type { Storage } from "../store/store.js";
import { KeyError } from "./errors.js";
import type { Secret } from "./secret.js";

/** A store, with what its keys are sealed to. */
export interface Vault extends Storage {
  secret: Secret;
  environment: string;
}

/** Marks a new store with the environment's name, and refuses one that was made for another. */
export async function openVault(
  { database, commits, secret }: Omit<Vault, "environment">,
  environment: string,
): Promise<Vault> {
  const madeFor = await remember(database, "environment", environment);
  if (madeFor === environment) return { database, commits, secret, environment };
  const problem = `This store and its keys were made for ${madeFor}, and the environment is ${environment}`;
  throw new KeyError("WRONG_ENVIRONMENT", `${problem}. Give each environment a store of its own`);
}

/** The dates of a key's life, for showing. */
export function isoTimes(times: Record<string, number | undefined>): Record<string, string> {
  const set = Object.entries(times).filter((entry): entry is [string, number] => entry[1] !== undefined);
  return Object.fromEntries(set.map(([name, time]) => [name, new Date(time).toISOString()]));
}
