/** The journal's record of a delegation: an effect that stays in the `started` state while the peer works. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { type Checked, readInput } from "../../agent/input.js";
import type { Chain } from "../../peers/chain.js";
import type { Counts } from "../../peers/counts.js";
import { parseAnswerJson } from "../../protocol/exact-numbers.js";
import { isInterrupted } from "../../protocol/states.js";
import type { Message, Part } from "../../protocol/types.js";
import { checkOnce } from "../calls/check-once.js";
import { EffectRecord } from "../calls/effect-record.js";
import { openQuestion } from "../machine/inputs.js";
import { type EffectState, nameIn, slots } from "../machine/slots.js";
import { withStatus } from "../machine/step.js";
import type { Call } from "../run/call.js";
import { logFailure } from "../run/failure.js";
import type { Run } from "../run/run.js";
import { type Conclusion, type Failure, resultOf } from "./verdicts.js";

/** Committed before the first send, so that every resend is identical. */
export interface Intent {
  deadline: number;
  chain: Chain;
  /** Whether the peer's card promised that a repeated send creates no second task. */
  deduplicates: boolean;
}

export interface Progress extends Intent {
  /** When the peer was last sent a message or a credential. */
  since: number;
  /** The number of answers and credentials that have been forwarded to the peer. */
  round: number;
  /** The status hash of the last question that was answered. The peer may briefly keep showing that question. */
  answered?: string | undefined;
  /** Whether the peer has sent artifacts. If its task then completes without any, the result has been lost. */
  hadArtifacts?: boolean | undefined;
  /** The journal slot of an answer that may have been sent, but is not yet confirmed. */
  answering?: string | undefined;
}

export type Ended = Pick<Conclusion, "parts" | "failure">;

export const checkAnswer = (parts: Part[], output: StandardSchemaV1) =>
  readInput({ parts: structuredClone(parts) } as Message, output, parseAnswerJson);

export class DelegationRecord extends EffectRecord {
  constructor(
    run: Run,
    readonly about: { call: Call; peer: string; output: StandardSchemaV1; counts: Counts },
    state: EffectState,
    order: number | undefined,
  ) {
    super(run, about.call.label, { delegation: { peer: about.peer }, ...state }, order);
  }

  /** Absent until the intent is committed, and again once the delegation has ended. */
  get progress(): Progress | undefined {
    return this.state.status === "started" ? (this.state.result as Progress) : undefined;
  }

  /** The id of the peer's task, once that is known. */
  get remote(): string | undefined {
    return this.state.delegation?.task;
  }

  /** Sets the id of the peer's task. It is stored with the next commit. */
  attach(task: string): void {
    this.state = { ...this.state, delegation: { peer: this.about.peer, task } };
  }

  get ended(): Ended | undefined {
    return this.state.status === "started" ? undefined : (this.state.result as Ended | undefined);
  }

  /** Commits the intent. Throws Halt if the task has started to stop. */
  async begin(intent: Intent): Promise<void> {
    const result: Progress = { ...intent, since: this.run.engine.clock.now(), round: 0 };
    await this.move({ status: "started", result }, { unlessStopping: true });
  }

  async note(change: Partial<Progress>): Promise<void> {
    await this.move({ result: { ...this.progress, ...change } });
  }

  /** Commits the outcome. If a peer with side effects may have acted, the task ends with an unknown outcome instead. */
  async conclude(found: Conclusion, cause?: unknown): Promise<void> {
    const { run, state } = this;
    const conclusion = await this.checked(run.secrets.redactJson(found));
    const { effect, ...result } = conclusion;
    await this.count(conclusion);
    if (effect === "unknown" && !state.harmless)
      this.unknown(cause ?? new Error(`The peer ${result.failure?.problem}`));
    if (cause) logFailure(run, cause, `${this.label} failed`);
    // Clear the peer's question from this task's status, but keep a question that the handler asked itself.
    if (isInterrupted(run.task.state) && nameIn(openQuestion(run.task)?.slot ?? "", "ask") === undefined)
      await run.commit((task, now) => withStatus(task, now, { state: "TASK_STATE_WORKING" }));
    await this.move({ status: effect === "happened" ? effect : "not_happened", result });
  }

  /** Validates the peer's result against the output schema. */
  check(parts: Part[]): Promise<Checked> {
    const { call, output } = this.about;
    return checkOnce(this.run, { call, slot: slots.effect(call.name), source: parts }, () =>
      checkAnswer(parts, output),
    );
  }

  /** Replaces a result that fails the output schema with a failure, so that the invalid result is never stored. */
  private async checked(conclusion: Conclusion): Promise<Conclusion> {
    const checked = conclusion.parts && (await this.check(conclusion.parts));
    if (checked?.problem === undefined) return conclusion;
    const problem = "gave an answer that does not fit the output schema";
    const failure: Failure = { code: "INVALID_OUTPUT", problem, detail: checked.problem };
    return { effect: conclusion.effect, failure };
  }

  private async count(conclusion: Conclusion): Promise<void> {
    const { counts, peer } = this.about;
    const result = this.run.is("completing", "stopping") ? undefined : resultOf(conclusion);
    if (result)
      await counts.add(peer, result).catch((err) => this.run.engine.log.warn({ err }, "could not count a call"));
  }
}
