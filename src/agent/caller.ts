/** Who is calling. Made only from verified credentials, never from the content of a request. */
export interface Caller {
  readonly tenant: string;
  /** The agent or application that sent the request. */
  readonly agent: string;
  /** The user on whose behalf it acts, if any. */
  readonly user?: string;
  readonly scopes: readonly string[];
  /** The agents that passed the work on before `agent`, nearest first. */
  readonly chain: readonly string[];
}
