/** Stores a caller's encrypted token with the task's credentials, for token exchange when the task calls a peer. */
import type { Database } from "./database.js";
import { readCredential } from "./journal.js";
import { putRow } from "./sign-ins.js";

const SLOT = "authority";

export const keepToken = (task: string, sealed: string) => putRow({ task, slot: SLOT }, sealed);

export const keptToken = (database: Database, task: string) => readCredential(database, task, SLOT);
