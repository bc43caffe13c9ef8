/** Caches a client for each provider under `oauth` in the configuration. Discovery happens on first use. */

import type { Deployment } from "../../deployment/deployment.js";
import type { Clock } from "../../engine/clock.js";
import type { RefreshTokens } from "../../engine/ports.js";
import { loadClientAuth } from "../../keys/client-key.js";
import { A2AError } from "../../protocol/errors.js";
import type { OAuthClient } from "./oauth-client.js";

export class OAuthProviders {
  private readonly clients = new Map<string, OAuthClient>();

  constructor(
    private readonly deployment: Deployment,
    private readonly clock: Clock,
  ) {
    // Load the keys now, so that an unreadable key fails at startup and not during a user's sign-in.
    for (const provider of Object.values(deployment.config.oauth)) loadClientAuth(provider);
  }

  has(name: string): boolean {
    return Object.hasOwn(this.deployment.config.oauth, name);
  }

  readonly refresh: RefreshTokens = async (renewal) =>
    this.has(renewal.provider) ? this.use(renewal.provider, (client) => client.refresh(renewal)) : undefined;

  /** Runs `work` with the provider's client. Any failure other than an A2AError becomes UNAVAILABLE. */
  async use<T>(name: string, work: (client: OAuthClient) => Promise<T>): Promise<T> {
    const { clients, clock, deployment } = this;
    try {
      const { openOAuthClient } = await import("./oauth-client.js");
      const client = clients.get(name) ?? (await openOAuthClient(name, deployment, clock));
      clients.set(name, client);
      return await work(client);
    } catch (error) {
      if (error instanceof A2AError) throw error;
      clients.delete(name);
      // Log only the message: the library's errors include the response, which may hold a token.
      deployment.log.warn(
        { provider: name, reason: (error as Error).message },
        "a request to an OAuth provider failed",
      );
      throw new A2AError(
        "UNAVAILABLE",
        `The provider ${name} gave no usable answer. Open the sign-in link to try again`,
      );
    }
  }
}
