/** Who is calling. It comes only from verified credentials, never from the content of a request. */
export interface Caller {
  readonly tenant: string;
  /** The agent or application that sent the request. */
  readonly agent: string;
  /** The user on whose behalf `agent` acts, if any. */
  readonly user?: string;
  readonly scopes: readonly string[];
  /** The agents that delegated the work before it reached `agent`, nearest first. */
  readonly chain: readonly string[];
}
