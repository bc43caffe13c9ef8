/// <reference lib="es2024.arraybuffer" />
/** Serializes a batch for the writer thread, and applies a serialized batch in one transaction. */

import type Sqlite from "better-sqlite3";
import type { RejectedWrite, SqlValue, Statement, Write } from "../database.js";
import { freeBuffer } from "../free-buffer.js";
import { LATEST_RESTORE } from "../restore/restores.js";
import { createStatementCache, type PreparedStatement } from "./connection.js";

interface SqliteStatement {
  text: string;
  /** Whether the write is rejected if no row changes. */
  required: boolean;
  /** For each `?`, the index of its value. */
  order: number[];
}

function compile({ kind, table, columns, key }: Statement): SqliteStatement {
  const names = Object.keys(columns);
  const rest = names.filter((name) => !key.includes(name));
  const indexes = (list: string[]) => list.map((name) => names.indexOf(name));
  // Text may be given as bytes, which SQLite would store as a blob.
  const parameter = (name: string) => (columns[name] === "text" && !key.includes(name) ? "CAST(? AS TEXT)" : "?");
  if (kind === "advance") {
    const assign = (list: readonly string[], separator: string) =>
      list.map((name) => `${name} = ${parameter(name)}`).join(separator);
    return {
      text: `UPDATE ${table} SET ${assign(rest, ", ")} WHERE ${assign(key, " AND ")} AND version = ? - 1`,
      required: true,
      order: indexes([...rest, ...key, "version"]),
    };
  }
  const conflict = kind === "replace" ? `UPDATE SET ${rest.map((name) => `${name} = excluded.${name}`)}` : "NOTHING";
  return {
    text: `INSERT INTO ${table} (${names}) VALUES (${names.map(parameter)}) ON CONFLICT (${key}) DO ${conflict}`,
    required: kind === "insert",
    order: indexes(names),
  };
}

/** Bytes are the UTF-8 of a `LargeText`. A string would be copied three more times on its way to SQLite. */
type FlatValue = string | number | null | Uint8Array;

/** One flat list is several times cheaper to copy between threads than nested objects. */
export interface FlatBatch {
  statements: { text: string; required: boolean; arity: number }[];
  /** For each write: its number of changes, then for each change its statement's index and its values. */
  values: FlatValue[];
  /** The memory of the values that are bytes. It is moved to the writer thread, which frees it. */
  transfer: ArrayBuffer[];
  /** The id of the latest restore that this process knows of. The batch is not applied if the store has another. */
  restore: number;
}

export function createFlattener(): (batch: readonly Write[], restore: number) => FlatBatch {
  const compiled = new Map<Statement, SqliteStatement>();
  return (batch, restore) => {
    const flat: FlatBatch = { statements: [], values: [], transfer: [], restore };
    const indexes = new Map<SqliteStatement, number>();
    for (const write of batch) {
      flat.values.push(write.length);
      for (const change of write) {
        if ("query" in change) {
          const { sql: text, values } = change.query;
          const index = flat.statements.push({ text, required: change.required === true, arity: values.length }) - 1;
          flat.values.push(index, ...(values as FlatValue[]));
          continue;
        }
        const statement = compiled.get(change.statement) ?? compile(change.statement);
        let index = indexes.get(statement);
        if (index === undefined) {
          const { text, required, order } = statement;
          index = flat.statements.push({ text, required, arity: order.length }) - 1;
          indexes.set(statement, index);
          compiled.set(change.statement, statement);
        }
        flat.values.push(index);
        for (const at of statement.order) flat.values.push(toFlatValue(change.values[at] as SqlValue, flat));
      }
    }
    return flat;
  };
}

const isBytes = (value: FlatValue) => value instanceof Uint8Array;

function toFlatValue(value: SqlValue, { transfer }: FlatBatch): FlatValue {
  if (typeof value !== "object" || value === null) return value;
  // A resizable buffer has pages of its own, which go back to the system when it is freed. malloc may keep them.
  const bytes = Buffer.from(new ArrayBuffer(value.byteLength, { maxByteLength: value.byteLength }));
  value.writeTo(bytes);
  transfer.push(bytes.buffer);
  return bytes;
}

/** The rejected writes, or an error as a plain object that can be passed between threads. */
export type BatchResult = RejectedWrite[] | { code: string; message: string } | { restore: number };

export function createApplier(db: Sqlite.Database): (batch: FlatBatch) => BatchResult {
  const prepare = createStatementCache(db);

  /** SQLite copies a value when it is bound, and again into the row. `iterate` lets the original be freed in between. */
  function runAndFree({ source }: PreparedStatement, given: FlatValue[]): number {
    const changed = prepare(`${source} RETURNING 1`).iterate(...given);
    for (const bytes of given.filter(isBytes)) freeBuffer(bytes);
    return [...changed].length;
  }

  return ({ statements, values, transfer, restore }) => {
    const rejections: RejectedWrite[] = [];
    try {
      const prepared = statements.map(({ text, required, arity }) => ({ run: prepare(text), required, arity }));
      prepare("BEGIN IMMEDIATE").run();
      // Another program can restore a backup into the open file, as the sqlite3 shell's `.restore` does.
      const { id } = prepare(LATEST_RESTORE.sql).get() as { id: number };
      if (id !== restore) return { restore: id };
      for (let at = 0, write = 0; at < values.length; write++) {
        let rejected = false;
        for (let change = 0, count = values[at++] as number; change < count; change++) {
          const { run, required, arity } = prepared[values[at++] as number] as (typeof prepared)[number];
          const given = values.slice(at, at + arity);
          const hasBytes = transfer.length > 0 && given.some(isBytes);
          if (!rejected && (hasBytes ? runAndFree(run, given) : run.run(...given).changes) === 0 && required) {
            rejected = true;
            rejections.push({ write, change });
          }
          at += arity;
        }
      }
      if (rejections.length === 0) prepare("COMMIT").run();
      return rejections;
    } catch (error) {
      const { code = "", message } = error as NodeJS.ErrnoException;
      return { code, message };
    } finally {
      if (db.inTransaction) prepare("ROLLBACK").run();
      for (const unused of transfer) if (unused.byteLength > 0) freeBuffer(new Uint8Array(unused));
    }
  };
}
