/** The journal's record of a delegation: an effect that stays in the `started` state while the peer works. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { readInput, type ValidationResult } from "../../agent/input.js";
import type { HopChain } from "../../peers/chain.js";
import type { CallCounter } from "../../peers/counts.js";
import { parseResponseJson } from "../../protocol/exact-numbers.js";
import { isInterrupted } from "../../protocol/states.js";
import type { Message, Part } from "../../protocol/types.js";
import { checkOnce } from "../calls/check-once.js";
import { EffectRecord } from "../calls/effect-record.js";
import { openQuestion } from "../machine/inputs.js";
import { type EffectState, parseSlotName, slots } from "../machine/slots.js";
import { withStatus } from "../machine/update.js";
import type { Call } from "../run/call.js";
import { logFailure } from "../run/failure.js";
import type { Run } from "../run/run.js";
import { type Conclusion, type PeerFailure, toCallResult } from "./conclusions.js";

/** Committed before the first send, so that every resend is identical. */
export interface DelegationIntent {
  deadline: number;
  chain: HopChain;
  /** Whether the peer's card promised that a repeated send creates no second task. */
  deduplicates: boolean;
}

export interface DelegationProgress extends DelegationIntent {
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

export type DelegationEnd = Pick<Conclusion, "parts" | "failure">;

export const checkAnswer = (parts: Part[], output: StandardSchemaV1) =>
  readInput({ parts: structuredClone(parts) } as Message, output, parseResponseJson);

export class DelegationRecord extends EffectRecord {
  constructor(
    run: Run,
    readonly about: { call: Call; peer: string; output: StandardSchemaV1; counts: CallCounter },
    state: EffectState,
    order: number | undefined,
  ) {
    super(run, about.call, { delegation: { peer: about.peer }, ...state }, order);
  }

  /** Absent until the intent is committed, and again once the delegation has ended. */
  get progress(): DelegationProgress | undefined {
    return this.state.status === "started" ? (this.state.result as DelegationProgress) : undefined;
  }

  /** The id of the peer's task, once that is known. */
  get remoteId(): string | undefined {
    return this.state.delegation?.task;
  }

  /** Sets the id of the peer's task. It is stored with the next commit. */
  setRemoteTask(task: string): void {
    this.state = { ...this.state, delegation: { peer: this.about.peer, task } };
  }

  get ended(): DelegationEnd | undefined {
    return this.state.status === "started" ? undefined : (this.state.result as DelegationEnd | undefined);
  }

  /** Commits the intent. Throws Halt if the task has started to stop, and `EffectSuperseded` if a message is unread. */
  async begin(intent: DelegationIntent): Promise<void> {
    const result: DelegationProgress = { ...intent, since: this.run.engine.clock.now(), round: 0 };
    await this.update({ status: "started", result }, { unlessStopping: true });
  }

  async saveProgress(change: Partial<DelegationProgress>): Promise<void> {
    await this.update({ result: { ...this.progress, ...change } });
  }

  /** Commits the outcome. If a peer with side effects may have acted, the task ends with an unknown outcome instead. */
  async conclude(found: Conclusion, cause?: unknown): Promise<void> {
    const { run, state } = this;
    const conclusion = await this.validate(run.secrets.redactJson(found));
    const { effect, ...result } = conclusion;
    await this.count(conclusion);
    if (effect === "unknown" && !state.harmless)
      this.unknown(cause ?? new Error(`The peer ${result.failure?.problem}`));
    if (cause) logFailure(run, cause, `${this.label} failed`);
    // Clear the peer's question from this task's status, but keep a question that the handler asked itself.
    if (isInterrupted(run.task.state) && parseSlotName(openQuestion(run.task)?.slot ?? "", "ask") === undefined)
      await run.commit((task, now) => withStatus(task, now, { state: "TASK_STATE_WORKING" }));
    await this.update({ status: effect === "happened" ? effect : "not_happened", result });
  }

  check(parts: Part[]): Promise<ValidationResult> {
    const { call, output } = this.about;
    return checkOnce(this.run, { call, slot: slots.effect(call.name), source: parts }, () =>
      checkAnswer(parts, output),
    );
  }

  /** Replaces a result that fails the output schema with a failure, so that the invalid result is never stored. */
  private async validate(conclusion: Conclusion): Promise<Conclusion> {
    const checked = conclusion.parts && (await this.check(conclusion.parts));
    if (checked?.problem === undefined) return conclusion;
    const problem = "gave an answer that does not fit the output schema";
    const failure: PeerFailure = { code: "INVALID_OUTPUT", problem, detail: checked.problem };
    return { effect: conclusion.effect, failure };
  }

  private async count(conclusion: Conclusion): Promise<void> {
    const { counts, peer } = this.about;
    const result = this.run.is("completing", "stopping") ? undefined : toCallResult(conclusion);
    if (result)
      await counts.add(peer, result).catch((err) => this.run.engine.log.warn({ err }, "could not count a call"));
  }
}
