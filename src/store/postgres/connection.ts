import pg from "pg";
import { Outage, type OutageKind } from "../outage.js";

/** How long to wait for the server to acknowledge a close. */
const CLOSE_MS = 1000;

export class PostgresConnection extends pg.Client {
  declare readonly processID: number;
  /** False behind a pooler, which does not preserve session settings, prepared statements or LISTEN. */
  direct = true;
  schema = "";
  /** Behind a pooler, the statement that sets the search path. Each transaction must run it first. */
  enterSchema: string | undefined;

  /** Runs `work`, which must make exactly one query, with the store's schema on the search path. */
  async inSchema<Result>(work: () => Promise<Result>): Promise<Result> {
    if (!this.enterSchema) return work();
    const begin = this.query(`BEGIN; ${this.enterSchema}`);
    if (this.pipeline) return (await Promise.all([begin, work(), this.query("COMMIT")]))[1];
    await begin;
    const result = await work();
    await this.query("COMMIT");
    return result;
  }

  /** Closes gracefully, or destroys the socket if the server does not respond in time. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.destroy(), CLOSE_MS);
    await this.end();
    clearTimeout(timer);
  }

  destroy(error?: Error): void {
    this.connection.stream.destroy(error);
  }
}

/** Returns the SQLSTATE, if the error came from the server. */
export const sqlState = (error: unknown): string | undefined =>
  error instanceof pg.DatabaseError ? error.code : undefined;

const MAX_NAMES = 256;
/** A query with more values than this has a variable-length list, so its text is rarely reused. */
const MAX_VALUES = 20;

/** Assigns names to prepared statements, so that each is planned once per connection. Assigns none behind a pooler. */
export class StatementNames {
  private readonly byText = new Map<string, string>();

  constructor(private readonly direct: boolean) {}

  of(text: string, values: number): string | undefined {
    if (!this.direct || values > MAX_VALUES) return undefined;
    if (!this.byText.has(text) && this.byText.size < MAX_NAMES) this.byText.set(text, `s${this.byText.size}`);
    return this.byText.get(text);
  }
}

/** Patterns for SQLSTATEs. The first match wins. */
const STATES: [RegExp, OutageKind][] = [
  [/^53100/, "full"],
  [/^25006/, "readOnly"],
  [/^XX00[12]/, "damaged"],
  [/^(40|55|57014)/, "busy"],
  [/^(53200|58|XX)/, "failing"],
  [/^(08|25P03|28|3D|53|57)/, "unreachable"],
];

/** Returns the kind of outage that an error indicates, or undefined if only one statement failed. */
export function classifyError(error: unknown): OutageKind | undefined {
  const state = sqlState(error);
  return state === undefined ? "unreachable" : STATES.find(([states]) => states.test(state))?.[1];
}

export const toOutage = (error: unknown): Outage => new Outage(classifyError(error) ?? "unreachable", error);

/** Wraps an error in an `Outage` if it indicates one. */
export const wrapIfOutage = (error: unknown): unknown => (classifyError(error) ? toOutage(error) : error);
