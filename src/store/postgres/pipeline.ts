/** Sends many statements in one round trip. Without an explicit BEGIN, they run as one implicit transaction. */
import type pg from "pg";
import { freeBuffer } from "../free-buffer.js";
import { type ColumnArrays, encodeBind } from "./arrays.js";
import type { PostgresConnection, StatementNames } from "./connection.js";

export interface PipelineCommand {
  text: string;
  values?: readonly unknown[];
  /** The parameters of a multi-row statement, in place of `values`. */
  arrays?: ColumnArrays;
}

export interface CommandResult {
  /** The number of rows changed or returned. */
  count: number;
  rows: string[][];
}

export interface PipelineResult {
  /** One for each command that ran before any error. */
  outcomes: CommandResult[];
  error?: Error;
}

/** The response timeout, and the extra time allowed for each byte sent. */
const TIMEOUT_MS = 4000;
const MS_PER_BYTE = 1 / 2000;

export class PipelineTimeout extends Error {}

const preparedOn = new WeakMap<pg.ClientBase, Set<string>>();

export function pipeline(
  client: PostgresConnection,
  names: StatementNames,
  commands: readonly PipelineCommand[],
): Promise<PipelineResult> {
  // A failed transaction accepts only ROLLBACK, so the search path must not be set first.
  if (!client.enterSchema || commands[0]?.text === "ROLLBACK") return send(client, names, commands);
  const answer = send(client, names, [{ text: client.enterSchema }, ...commands]);
  return answer.then(({ outcomes, error }) => ({ outcomes: outcomes.slice(1), error }));
}

function send(
  client: PostgresConnection,
  names: StatementNames,
  commands: readonly PipelineCommand[],
): Promise<PipelineResult> {
  const prepared = preparedOn.get(client) ?? new Set<string>();
  preparedOn.set(client, prepared);
  const parsed = new Set<string>();
  const outcomes: CommandResult[] = [];
  let rows: string[][] = [];
  let bytes = 0;
  const bound = commands.map(({ text, values = [], arrays }) => {
    const name = names.of(text, (arrays?.types ?? values).length) ?? "";
    const message = arrays && encodeBind(name, arrays);
    const parameters = values.map((value) => (value == null || Buffer.isBuffer(value) ? value : `${value}`));
    for (const sent of [message, ...parameters]) bytes += sent?.length ?? 0;
    return { text, name, message, values: parameters as string[] };
  });

  return new Promise((resolve) => {
    const handleError = (error: Error) => {
      clearTimeout(timer);
      resolve({ outcomes, error });
    };
    const onTimeout = () => handleError(new PipelineTimeout("PostgreSQL did not answer in time"));
    const timer = setTimeout(onTimeout, TIMEOUT_MS + bytes * MS_PER_BYTE);
    const query = {
      submit(connection: pg.Connection) {
        connection.stream.cork();
        for (const { text, name, message, values } of bound) {
          if (!name || !(prepared.has(name) || parsed.has(name))) {
            // Close first, since a failed pipeline may already have prepared this statement.
            if (name) connection.close({ type: "S", name }, true);
            connection.parse({ name, text, types: [] }, true);
            parsed.add(name);
          }
          if (message) connection.stream.write(message);
          else connection.bind({ statement: name, values }, true);
          connection.execute({}, true);
        }
        connection.sync();
        connection.stream.uncork();
      },
      handleDataRow: ({ fields }: { fields: string[] }) => rows.push(fields),
      handleCommandComplete({ text }: { text: string }) {
        outcomes.push({ count: Number(text.slice(text.lastIndexOf(" ") + 1)), rows });
        rows = [];
      },
      handleError,
      handleReadyForQuery() {
        clearTimeout(timer);
        for (const name of parsed) prepared.add(name);
        for (const { message } of bound) if (message) freeBuffer(message);
        resolve({ outcomes });
      },
    };
    client.query(query);
  });
}
