export const EXIT = {
  ok: 0,
  failed: 1,
  usage: 2,
  /** The task waits for an answer, an approval or a credential. */
  waiting: 3,
  /** The agent did not accept the credentials, or they do not permit the request. */
  refused: 4,
  interrupted: 130,
} as const;
