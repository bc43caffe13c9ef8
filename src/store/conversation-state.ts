/** Stores `conversation.state`, in one versioned row for each conversation that has any. */
import sql from "sql-template-tag";
import type { JsonObject } from "../protocol/types.js";
import type { Change, Database, Statement } from "./database.js";
import { inList } from "./sql-helpers.js";
import { asKey } from "./task-rows.js";
import type { ConversationKey } from "./turns.js";

export interface StoredState {
  /** 0 until the state is first written. */
  version: number;
  state: JsonObject;
}

const UPDATE: Statement = {
  kind: "advance",
  table: "conversations",
  key: ["conversation"],
  columns: { conversation: "text", version: "integer", state: "text" },
};

const INSERT: Statement = {
  ...UPDATE,
  kind: "insert",
  columns: { ...UPDATE.columns, owner: "text", tenant: "text", agent: "text", context: "text" },
};

export async function readState(database: Database, conversation: string): Promise<StoredState> {
  const [row] = await database.read<{ version: number; state: string }>(
    sql`SELECT version, state FROM conversations WHERE conversation = ${conversation}`,
  );
  return row ? { version: row.version, state: JSON.parse(row.state) } : { version: 0, state: {} };
}

/** The change is rejected unless the stored version is exactly one lower. */
export function putState(
  { id, owner, tenant, agent, contextId }: ConversationKey & { id: string; tenant: string },
  { version, state }: StoredState,
): Change {
  const values = [id, version, JSON.stringify(state)];
  if (version > 1) return { statement: UPDATE, values };
  return { statement: INSERT, values: [...values, owner, tenant, agent, asKey(contextId)] };
}

/** Deletes the state of these tasks' conversations. */
export function dropStatesOf(tasks: readonly string[]): Change {
  const conversations = sql`SELECT context, owner, agent FROM tasks WHERE id ${inList(tasks)}`;
  return { query: sql`DELETE FROM conversations WHERE (context, owner, agent) IN (${conversations})` };
}

const isOwnTurn = sql`context = conversations.context AND owner = conversations.owner AND agent = conversations.agent`;

/** The condition that no task or reply of a conversation is stored any more. */
export const HAS_NO_TURNS = sql`
  NOT EXISTS (SELECT 1 FROM tasks WHERE ${isOwnTurn}) AND NOT EXISTS (SELECT 1 FROM replies WHERE ${isOwnTurn})`;
