import type { Agent } from "../agent/agent.js";
import type { Caller } from "../agent/caller.js";
import { withPrevious } from "../agent/versions.js";
import { duration } from "../config/values.js";
import { postCallback } from "../engine/decisions/callbacks.js";
import { TestCaller } from "./test-caller.js";
import { type LogRecord, TestHost, type TestOptions } from "./test-host.js";

/**
 * Runs an agent in this process, on the real engine, policy and a temporary store, with no network listener. Call
 * `close()` afterwards, or declare it with `await using`.
 */
export function testAgent(agent: Agent, options: TestOptions = {}): Promise<TestAgent> {
  return TestAgent.on(new TestHost(agent, options));
}

/** An agent under test. It is also the default caller, which has every skill's scopes. */
export class TestAgent extends TestCaller {
  readonly #host: TestHost;

  private constructor(testHost: TestHost) {
    super(testHost, {});
    this.#host = testHost;
  }

  /** @internal */
  static async on(testHost: TestHost): Promise<TestAgent> {
    await testHost.open().catch(async (error) => {
      await testHost.close();
      throw error;
    });
    return new TestAgent(testHost);
  }

  /** What the server has logged. */
  get logs(): readonly LogRecord[] {
    return this.#host.logs;
  }

  /** The time on the engine's clock, in milliseconds since the epoch. */
  get now(): number {
    return this.#host.now;
  }

  /** Returns another caller. Fields that are left out are the same as the default caller's. */
  as(caller: Partial<Caller>): TestCaller {
    return new TestCaller(this.#host, caller);
  }

  /** Advances the clock by milliseconds or a duration such as "2h". Sleeps and deadlines on the way fire in order. */
  async advance(time: number | string): Promise<void> {
    const testHost = this.#host;
    const parsed = duration.safeParse(time);
    if (!parsed.success) throw new TypeError(`The time to advance by ${parsed.error.issues[0]?.message}`);
    const target = testHost.now + parsed.data;
    const settled = await this.#host.resting();
    do {
      const next = await testHost.use(({ engine }) => engine.context.store.work.nextDue(testHost.now));
      testHost.now = Math.min(next ?? target, target);
      await testHost.use(({ engine }) => engine.context.scheduler.pass());
      await testHost.settle(settled);
    } while (testHost.now < target);
  }

  /** Posts `body` to the URL of a `task.callback`, as the other system would. */
  async post(url: string, body: unknown): Promise<void> {
    const settled = await this.#host.resting();
    const token = url.slice(url.lastIndexOf("/") + 1);
    const json = JSON.parse(JSON.stringify(body ?? null));
    await this.#host.useOnce("CONFLICT", ({ engine }) => postCallback(engine.context, token, json));
    await this.#host.settle(settled);
  }

  /** Kills the server and restarts it on the same store. Pass `agent` to test a deploy of a new version. */
  async restart(agent?: Agent, { previous }: { previous?: readonly Agent[] } = {}): Promise<void> {
    const settled = await this.#host.resting();
    this.#host.agent = withPrevious([agent ?? this.#host.agent], previous)[0] as Agent;
    await this.#host.crash();
    await this.#host.settle(settled);
  }

  /** Stops the server and deletes the temporary store. */
  close(): Promise<void> {
    return this.#host.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
