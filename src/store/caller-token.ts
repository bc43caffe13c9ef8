/** Stores a caller's encrypted token with the task's credentials, for token exchange when the task calls a peer. */

import { putCredentialRow } from "./credential-rows.js";
import type { Database } from "./database.js";
import { readCredential } from "./journal.js";

const SLOT = "authority";

export const putCallerToken = (task: string, sealed: string) => putCredentialRow({ task, slot: SLOT }, sealed);

export const readCallerToken = (database: Database, task: string) => readCredential(database, task, SLOT);
