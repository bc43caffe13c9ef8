/**
 * The table `chunk_buffer`. A row holds what one commit of one node appended, as a line for each task: the task's id, "+"
 * if the line begins a new buffer and otherwise a space, and the packed chunks as JSON.
 */
import sql from "sql-template-tag";
import type { Change, Database, Statement } from "../database.js";
import { inList, readPages, toIds } from "../sql-helpers.js";
import type { PackedChunk } from "./fold.js";

const ID_LENGTH = 36;

const BEGINS = "+";

export const encodeLine = (id: string, chunks: readonly PackedChunk[], { begins }: { begins: boolean }): string =>
  `${id}${begins ? BEGINS : " "}${JSON.stringify(chunks)}`;

export const taskOfLine = (line: string): string => line.slice(0, ID_LENGTH);

export const beginsBuffer = (line: string): boolean => line[ID_LENGTH] === BEGINS;

export const chunksOfLine = (line: string): PackedChunk[] => JSON.parse(line.slice(ID_LENGTH + 1));

/** A row from which every line was erased is empty. */
export const splitLines = (lines: string): string[] => (lines ? lines.split("\n") : []);

const ADVANCE_NODE: Statement = {
  kind: "advance",
  table: "nodes",
  key: ["id"],
  columns: { id: "text", version: "integer", seals: "text" },
};

const ADD_ROW: Statement = {
  kind: "insert",
  table: "chunk_buffer",
  key: ["node", "number"],
  columns: { node: "text", number: "integer", lines: "text" },
};

/** Rejected if the node was evicted, or if another process has sealed a buffer since the node last read its seals. */
export function appendLines(node: string, version: number, lines: readonly string[]): Change[] {
  const advance = { statement: ADVANCE_NODE, values: [node, version, ""] };
  return lines.length > 0 ? [advance, { statement: ADD_ROW, values: [node, version, lines.join("\n")] }] : [advance];
}

export function dropRowsBefore(node: string, number: number): Change {
  return { query: sql`DELETE FROM chunk_buffer WHERE node = ${node} AND number < ${number}` };
}

/** Stops a node from adding to the buffer that it has for this version of a task. */
export interface Seal {
  id: string;
  version: number;
}

export function addSeal(node: string, { id, version }: Seal): Change {
  return {
    query: sql`UPDATE nodes SET version = version + 1, seals = seals || ${`${id}${version} `} WHERE id = ${node}`,
  };
}

/** Returns undefined if the node has been evicted. */
export async function readSeals(database: Database, node: string) {
  const [row] = await database.read<{ version: number; seals: string }>(
    sql`SELECT version, seals FROM nodes WHERE id = ${node}`,
  );
  const parse = (seal: string): Seal => ({ id: taskOfLine(seal), version: Number(seal.slice(ID_LENGTH)) });
  return row && { version: row.version, seals: row.seals.split(" ").filter(Boolean).map(parse) };
}

/** Returns a node's rows after a number, and the number of the oldest row that it still has, in one snapshot. */
export async function readRows(database: Database, node: string, after: number) {
  const rows = await database.read<{ number: number; lines: string | null }>(sql`
    SELECT min(number) AS number, NULL AS lines FROM chunk_buffer WHERE node = ${node}
    UNION ALL SELECT number, lines FROM chunk_buffer WHERE node = ${node} AND number > ${after} ORDER BY number`);
  return {
    rows: rows.flatMap(({ number, lines }) => (lines === null ? [] : { number, lines })),
    oldest: rows[0]?.number ?? Number.POSITIVE_INFINITY,
  };
}

/** Returns the changes that delete the rows of each node that is gone, once none of its tasks is left to recover. */
export async function dropRowsOfFormerNodes(database: Database): Promise<Change[]> {
  const unused = await database.read<{ node: string }>(sql`
    SELECT node FROM (SELECT DISTINCT node FROM chunk_buffer) b WHERE node NOT IN (SELECT id FROM nodes)
      AND NOT EXISTS (SELECT 1 FROM tasks t WHERE t.outcome IS NULL AND t.node = b.node)`);
  return unused.map(({ node }) => ({ query: sql`DELETE FROM chunk_buffer WHERE node = ${node}` }));
}

/** Yields, for a few rows at a time, the changes that remove the lines of deleted tasks. */
export async function* dropLinesOfDeletedTasks(database: Database): AsyncGenerator<Change[]> {
  const [newest] = await database.read<{ number: number | null }>(sql`SELECT max(number) AS number FROM chunk_buffer`);
  const exists = new Map<string, boolean>();
  const pages = readPages<{ node: string; number: number; lines: string }>(
    database,
    64,
    (last) => sql`SELECT node, number, lines FROM chunk_buffer
      WHERE (node, number) > (${last?.node ?? ""}, ${last?.number ?? 0}) AND number <= ${newest?.number ?? 0}
      ORDER BY node, number`,
  );
  for await (const rows of pages) {
    const changes: Change[] = [];
    for (const { node, number, lines } of rows) {
      const all = splitLines(lines);
      const unknown = all.map(taskOfLine).filter((id) => !exists.has(id));
      for (const id of unknown) exists.set(id, false);
      for (const id of await existingTasks(database, unknown)) exists.set(id, true);
      const kept = all.filter((line) => exists.get(taskOfLine(line))).join("\n");
      if (kept === lines) continue;
      changes.push({ query: sql`UPDATE chunk_buffer SET lines = ${kept} WHERE node = ${node} AND number = ${number}` });
    }
    if (changes.length > 0) yield changes;
  }
}

async function existingTasks(database: Database, ids: string[]): Promise<string[]> {
  return ids.length > 0 ? toIds(await database.read(sql`SELECT id FROM tasks WHERE id ${inList(ids)}`)) : [];
}
