import pg from "pg";

const { INT8, NUMERIC } = pg.types.builtins;

/** What every connection is opened with. The URL's own options come on top. */
export function settingsFor(url: string): pg.ClientConfig {
  const types = new pg.TypeOverrides();
  for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);
  return {
    connectionString: url,
    fallback_application_name: "legate",
    connectionTimeoutMillis: 3000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    types,
  };
}

/** A connection that breaks fails its query, or is dropped if it is idle, so its error event has nothing to add. */
export function createPool(settings: pg.PoolConfig): pg.Pool {
  const ignore = () => {};
  return new pg.Pool(settings).on("error", ignore).on("connect", (client) => client.on("error", ignore));
}

/** The server's SQLSTATE, if the error came from the server. */
export const stateOf = (error: unknown): string | undefined =>
  error instanceof pg.DatabaseError ? error.code : undefined;

const MAX_NAMES = 256;
/** A query with more values than this holds a list, and its text is seldom seen again. */
const MAX_VALUES = 20;

/** Names statements, so that a connection plans each once. Behind a pooler a name would be lost, and none is given. */
export class Names {
  private readonly byText = new Map<string, string>();

  constructor(private readonly direct: boolean) {}

  of(text: string, values: number): string | undefined {
    if (!this.direct || values > MAX_VALUES) return undefined;
    if (!this.byText.has(text) && this.byText.size < MAX_NAMES) this.byText.set(text, `s${this.byText.size}`);
    return this.byText.get(text);
  }
}
