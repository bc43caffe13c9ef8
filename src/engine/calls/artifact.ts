import type { ArtifactOptions } from "../../agent/task.js";
import type { Part } from "../../protocol/types.js";
import type { JournalEntry, Slot } from "../../store/journal.js";
import { partsOf } from "../content.js";
import { mayNeedStore, storedParts } from "../files/artifacts.js";
import { discard } from "../files/source.js";
import { type StoredError, slots } from "../machine/slots.js";
import type { Transition } from "../machine/step.js";
import type { Call } from "../run/call.js";
import { failureOf, storedFailure } from "../run/failure.js";
import { Halt, handled } from "../run/halt.js";
import type { Run } from "../run/run.js";

type Outcome = { error: StoredError } | undefined;

/** An artifact's entry in the journal, or only its error where no later run will ask. */
type Sent = Partial<JournalEntry<Outcome>> & { thrown?: unknown };

/** `task.artifact`, for one run. An artifact that an earlier run sent is not sent again. */
export class Artifacts {
  private readonly counts = new Map<string, number>();
  /** By name, the artifacts whose content is still being read or stored. */
  private readonly underWay = new Map<string, Promise<unknown>>();
  private readonly failed: { call: Call; error: unknown }[] = [];

  constructor(private readonly run: Run) {}

  add(name: string, content: unknown, options?: ArtifactOptions): Promise<void> {
    const { run } = this;
    const head = run.output.head(name, options);
    const slot = run.output.isReplayed ? this.nextSlot(name) : undefined;
    const stored = slot && run.journal.get(slot);
    // Inside a step it is allowed while the step runs: once the step has a result, no replay would send it.
    const allowed = run.is("running") || (run.scope.call !== undefined && !run.stopping && !run.over);
    if (stored || !allowed) discard(content);
    const emit = (parts: Part[]) => run.output.update({ artifact: { ...head, parts }, lastChunk: true });
    const sending = stored || !allowed ? undefined : handled(this.send({ name, slot, content, options, emit }));

    return run.calls.start("artifact", name, async (call) => {
      const sent: Sent | undefined = stored || (await sending);
      if (!sent) {
        const dropped = run.output.send(() => undefined);
        return slot ? run.queue.next(dropped) : dropped;
      }
      if (sent.order !== undefined) await run.queue.at(sent.order);
      const error = sent.value ? storedFailure(sent.value.error, sent.thrown) : sent.thrown;
      if (error === undefined) return;
      // A handler that has returned cannot catch the error, and its task must not complete without the artifact.
      if (run.is("completing")) run.stop(failureOf(run, error));
      this.failed.push({ call, error });
      throw error;
    });
  }

  /** Throws the failure of an artifact that the handler never awaited. */
  throwIfUnheard(): void {
    for (const { call, error } of this.failed) if (!call.promise.used) throw error;
  }

  private nextSlot(name: string): Slot<Outcome> {
    const count = (this.counts.get(name) ?? 0) + 1;
    this.counts.set(name, count);
    return slots.artifact(name, count);
  }

  /** Commits an artifact once it has been read, and after earlier ones of its name, so that the last call wins. */
  private send(artifact: {
    name: string;
    slot: Slot<Outcome> | undefined;
    content: unknown;
    options: ArtifactOptions | undefined;
    emit(parts: Part[]): Transition;
  }): Promise<Sent> {
    const { run } = this;
    const { name, slot, content, options, emit } = artifact;
    const commit = (events: Transition): Promise<Sent> =>
      slot
        ? run.journal.put(slot, undefined, events)
        : run.commit(events).then(
            () => ({}),
            (error) => Promise.reject(run.fault(error)),
          );
    const parts = mayNeedStore(content) ? undefined : partsOf(content, options);
    const earlier = this.underWay.get(name);
    if (Array.isArray(parts) && !earlier) {
      const events = emit(parts);
      return run.calls.perform("output", () => commit(events), { begun: true });
    }

    const readAndCommit = async (): Promise<Sent> => {
      try {
        const [read] = await Promise.all([parts ?? storedParts(run, name, content, options), earlier]);
        return await commit(emit(read));
      } catch (thrown) {
        if (thrown instanceof Halt) throw thrown;
        if (!slot || run.stopping) return { thrown };
        return { ...(await run.journal.put(slot, { error: run.secrets.storeError(thrown) })), thrown };
      }
    };
    const sent = run.calls.perform("read", readAndCommit, { begun: true });
    const done: Promise<unknown> = Promise.allSettled([earlier, sent]).then(
      () => this.underWay.get(name) === done && this.underWay.delete(name),
    );
    this.underWay.set(name, done);
    return sent;
  }
}
