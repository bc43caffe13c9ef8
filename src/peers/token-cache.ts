import type { HopToken } from "./mint.js";

/** Holds one hop token, and replaces it `renewEarlyMs` before it expires. Concurrent callers share one renewal. */
export class TokenCache<Issued extends HopToken | undefined> {
  private cached: Promise<Issued> | undefined;

  constructor(private readonly renewEarlyMs: number) {}

  async get(issue: () => Promise<Issued>): Promise<Issued> {
    const { cached } = this;
    const token = cached && (await cached.catch(() => undefined));
    if (token && token.expiresAt - this.renewEarlyMs >= Date.now()) return token;
    if (!this.cached || this.cached === cached) this.cached = issue();
    return this.cached;
  }
}
