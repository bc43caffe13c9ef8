/** What an operator action says about itself, in the same words through the API, the command line and the console. */

export interface StatedEffect {
  /** What the action does, or in a dry run what it would do. */
  effect: string;
  /** Reasons why it may not do what the operator expects. */
  warnings: string[];
}

/** Names are quoted, so that spaces in them can be seen. */
export function describeCaller({ agent, user }: { agent?: string | undefined; user?: string | undefined }): string {
  const names = [agent && `the agent ${JSON.stringify(agent)}`, user && `the user ${JSON.stringify(user)}`];
  return names.filter(Boolean).join(" acting for ");
}
