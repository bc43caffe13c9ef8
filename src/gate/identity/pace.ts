import { setTimeout as sleep } from "node:timers/promises";
import { Rate } from "../../timing/token-bucket.js";
import { bounded } from "./bounded.js";
import { tooManyChecks } from "./refusal.js";

/** Checks that may fail, a second and at once: of a token's signature or a stored API key, and at an issuer. */
export const LOCAL_FAILURES = { rate: 500, burst: 2000 };
export const ISSUER_FAILURES = { rate: 50, burst: 500 };
/** How long a credential waits for its check: behind bad ones, and in a crowd of good ones. */
const MAX_WAIT_MS = 5000;
const MAX_QUEUED_MS = 30_000;
/** A check holds its turn while it runs. Far fewer run than may fail at once, so good ones never use the turns up. */
const CROWD = { running: 64, waiting: 10_000 };

/** Runs the check of a credential, which throws if that is bad. */
export type Pace = <T>(check: () => Promise<T>) => Promise<T>;

/**
 * Bounds the checks that fail, since anyone can ask for one. Only its check tells a good credential from a bad one, so
 * past the bound each waits for its turn, and one that passes gives its turn back.
 */
export function pace(failures: { rate: number; burst: number }): Pace {
  const turns = new Rate(failures);
  const inLine = bounded(CROWD);
  return (check) => {
    const arrived = performance.now();
    return inLine(async () => {
      const now = performance.now();
      const wait = turns.wait(now);
      if (now - arrived + wait > (wait > 0 ? MAX_WAIT_MS : MAX_QUEUED_MS)) throw tooManyChecks();
      turns.charge(1, now);
      if (wait > 0) await sleep(wait);
      const result = await check();
      turns.charge(-1, performance.now());
      return result;
    });
  };
}
