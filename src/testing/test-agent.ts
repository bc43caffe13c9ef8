import type { Agent } from "../agent/agent.js";
import type { Caller } from "../agent/caller.js";
import { withPrevious } from "../agent/versions.js";
import { duration } from "../config/values.js";
import { postCallback } from "../engine/decisions/callbacks.js";
import { type LogRecord, Stage, type TestOptions } from "./stage.js";
import { TestCaller } from "./test-caller.js";

/**
 * Runs an agent in this process, on the real engine, policy and a temporary store, with no network listener. Call
 * `close()` afterwards, or declare it with `await using`.
 */
export function testAgent(agent: Agent, options: TestOptions = {}): Promise<TestAgent> {
  return TestAgent.on(new Stage(agent, options));
}

/** An agent under test. It is also the default caller, which has every skill's scopes. */
export class TestAgent extends TestCaller {
  readonly #stage: Stage;

  private constructor(stage: Stage) {
    super(stage, {});
    this.#stage = stage;
  }

  /** @internal */
  static async on(stage: Stage): Promise<TestAgent> {
    await stage.open().catch(async (error) => {
      await stage.close();
      throw error;
    });
    return new TestAgent(stage);
  }

  /** What the server has logged. */
  get logs(): readonly LogRecord[] {
    return this.#stage.logs;
  }

  /** The time on the engine's clock, in milliseconds since the epoch. */
  get now(): number {
    return this.#stage.now;
  }

  /** Returns another caller. Fields that are left out are the same as the default caller's. */
  as(caller: Partial<Caller>): TestCaller {
    return new TestCaller(this.#stage, caller);
  }

  /**
   * Advances the clock by milliseconds or by a duration such as "2h". Sleeps and deadlines on the way fire in order.
   */
  async advance(time: number | string): Promise<void> {
    const stage = this.#stage;
    const parsed = duration.safeParse(time);
    if (!parsed.success) throw new TypeError(`The time to advance by ${parsed.error.issues[0]?.message}`);
    const target = stage.now + parsed.data;
    const resting = await this.#resting();
    do {
      const next = await stage.use(({ engine }) => engine.context.store.work.nextDue(stage.now));
      stage.now = Math.min(next ?? target, target);
      await stage.use(({ engine }) => engine.context.scheduler.pass());
      await stage.rest(resting);
    } while (stage.now < target);
  }

  /** Posts `body` to the URL of a `task.callback`, as the other system would. */
  async post(url: string, body: unknown): Promise<void> {
    const resting = await this.#resting();
    const token = url.slice(url.lastIndexOf("/") + 1);
    const json = JSON.parse(JSON.stringify(body ?? null));
    await this.#stage.useOnce("CONFLICT", ({ engine }) => postCallback(engine.context, token, json));
    await this.#stage.rest(resting);
  }

  /** Kills the server and restarts it on the same store. Pass `agent` to test a deploy of a new version. */
  async restart(agent?: Agent, { previous }: { previous?: readonly Agent[] } = {}): Promise<void> {
    const resting = await this.#resting();
    this.#stage.agent = withPrevious([agent ?? this.#stage.agent], previous)[0] as Agent;
    await this.#stage.crash();
    await this.#stage.rest(resting);
  }

  /** Stops the server and deletes the temporary store. */
  close(): Promise<void> {
    return this.#stage.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Leaves out running tasks: the test itself may be blocking their handlers, so waiting for them could hang. */
  async #resting(): Promise<string[]> {
    const ids: string[] = [];
    for (const id of this.#stage.tasks.keys()) if (await this.#stage.isAtRest(id)) ids.push(id);
    return ids;
  }
}
