import type { Client, ConnectOptions, TrustedKeys } from "../client/index.js";

export interface ExamineOptions {
  /** How to connect to the agent, including credentials that it accepts. */
  connection: ConnectOptions & { keys?: TrustedKeys };
  /** A message with which real tasks may be started. Without it, none is. */
  send?: { text: string; skill?: string | undefined } | undefined;
  /** The token of a different caller, from whom the first one's tasks must be hidden. */
  secondToken?: string | undefined;
  onProgress?(step: string): void;
}

/** One advertised interface under test, with a client that has credentials and one that has none. */
export interface CheckedInterface {
  owner: Client;
  anonymous: Client;
  options: ExamineOptions;
}

/** The client certificate is a credential too. */
export const withoutCredentials = ({ tls, origins, endpoint, plaintext, timeout }: ConnectOptions): ConnectOptions => ({
  tls: { ca: tls?.ca },
  origins,
  endpoint,
  plaintext,
  timeout,
});
