/** Stores messages that were answered without a task, for deduplicating retries and for conversation history. */
import sql from "sql-template-tag";
import { toJsonText } from "../protocol/large-text.js";
import type { Message } from "../protocol/types.js";
import type { Principal } from "./audit-record.js";
import type { Change, Database, Statement } from "./database.js";
import { asKey } from "./task-rows.js";

export interface StoredReply {
  skill: string;
  at: number;
  /** The caller's message, as it was sent. */
  message: Message;
  answer: Message & { contextId: string };
}

const ADD: Statement = {
  kind: "insert",
  table: "replies",
  key: ["id"],
  columns: {
    id: "text",
    owner: "text",
    tenant: "text",
    agent: "text",
    skill: "text",
    context: "text",
    at: "integer",
    messages: "text",
    turn: "integer",
  },
};

export class Replies {
  constructor(
    private readonly database: Database,
    private readonly agent: string,
  ) {}

  /** A reply's id is the message id of its answer. */
  add(
    { owner, caller }: Principal,
    { skill, at, message, answer, turn = 0 }: StoredReply & { turn?: number | undefined },
  ): Change {
    const messages = toJsonText({ message, answer });
    return {
      statement: ADD,
      values: [answer.messageId, owner, caller.tenant, this.agent, skill, asKey(answer.contextId), at, messages, turn],
    };
  }

  async get(owner: string, id: string): Promise<StoredReply | undefined> {
    const [row] = await this.database.read<{ skill: string; at: number; messages: string }>(
      sql`SELECT skill, at, messages FROM replies WHERE id = ${id} AND owner = ${owner}`,
    );
    return row && { skill: row.skill, at: row.at, ...JSON.parse(row.messages) };
  }
}
