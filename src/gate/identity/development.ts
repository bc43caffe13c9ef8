import { existsSync } from "node:fs";
import { join } from "node:path";
import { readOrCreate } from "../../keys/secret-files.js";
import { generateDevelopmentKey, hashApiKey } from "./api-keys.js";
import type { ApiKey } from "./config.js";
import { DEFAULT_TENANT } from "./sessions.js";

/** The API keys of a server that has no `auth`. There are two, because a caller cannot approve its own task. */
export interface DevelopmentKeys {
  caller: string;
  approver: string;
}

const FILES = { caller: "caller.key", approver: "approver.key" };

/** Reads the development keys in a server's state directory. Returns undefined if they do not exist. */
export function findDevelopmentKeys(directory: string): DevelopmentKeys | undefined {
  const exist = Object.values(FILES).every((file) => existsSync(join(directory, file)));
  return exist ? ensureDevelopmentKeys(directory) : undefined;
}

export function ensureDevelopmentKeys(directory: string): DevelopmentKeys {
  return {
    caller: readOrCreate(join(directory, FILES.caller), generateDevelopmentKey),
    approver: readOrCreate(join(directory, FILES.approver), generateDevelopmentKey),
  };
}

export function developmentGrants(keys: DevelopmentKeys, scopes: readonly string[]): ApiKey[] {
  const tenant = DEFAULT_TENANT;
  return [
    { hash: hashApiKey(keys.caller), tenant, agent: "development", scopes: [...scopes, "legate.cancel"] },
    {
      hash: hashApiKey(keys.approver),
      tenant,
      agent: "development-approver",
      scopes: ["legate.approve", "legate.view", "legate.admin"],
    },
  ];
}
