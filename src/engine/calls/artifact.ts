import type { ArtifactOptions } from "../../agent/task.js";
import type { Part } from "../../protocol/types.js";
import type { JournalEntry, Slot } from "../../store/journal.js";
import { mayNeedFileStore, storeParts } from "../files/artifacts.js";
import { discardStream } from "../files/byte-reader.js";
import { type StoredError, slots } from "../machine/slots.js";
import type { Transition } from "../machine/update.js";
import type { Call } from "../run/call.js";
import { endingForError, storedFailure } from "../run/failure.js";
import { Halt, markHandled } from "../run/halt.js";
import type { Run } from "../run/run.js";
import { toParts } from "../values/parts.js";

type ArtifactOutcome = { error: StoredError } | undefined;

/** An artifact's entry in the journal, or only its error where no later run will ask. */
type Sent = Partial<JournalEntry<ArtifactOutcome>> & { thrown?: unknown };

/** `task.artifact`, for one run. An artifact that an earlier run sent is not sent again. */
export class Artifacts {
  private readonly counts = new Map<string, number>();
  /** By name, the artifacts whose content is still being read or stored. */
  private readonly inFlight = new Map<string, Promise<unknown>>();
  private readonly failed: { call: Call; error: unknown }[] = [];

  constructor(private readonly run: Run) {}

  add(name: string, content: unknown, options?: ArtifactOptions): Promise<void> {
    const { run } = this;
    const head = run.output.artifactFields(name, options);
    const slot = run.output.isReplayed ? this.nextSlot(name) : undefined;
    const stored = slot && run.journal.get(slot);
    // Inside a step it is allowed while the step runs: once the step has a result, no replay would send it.
    const allowed = run.is("running") || (run.scope.call !== undefined && !run.stopping && !run.hasLeft);
    if (stored || !allowed) discardStream(content);
    const emit = (parts: Part[]) => run.output.update({ artifact: { ...head, parts }, lastChunk: true });
    const sending = stored || !allowed ? undefined : markHandled(this.send({ name, slot, content, options, emit }));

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
      if (run.is("completing")) run.stop(endingForError(run, error));
      this.failed.push({ call, error });
      throw error;
    });
  }

  /** Throws the failure of an artifact that the handler never awaited. */
  throwUnawaitedFailure(): void {
    for (const { call, error } of this.failed) if (!call.promise.used) throw error;
  }

  private nextSlot(name: string): Slot<ArtifactOutcome> {
    const count = (this.counts.get(name) ?? 0) + 1;
    this.counts.set(name, count);
    return slots.artifact(name, count);
  }

  /** Commits an artifact once it has been read, and after earlier ones of its name, so that the last call wins. */
  private send(artifact: {
    name: string;
    slot: Slot<ArtifactOutcome> | undefined;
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
            (error) => Promise.reject(run.handleFailure(error)),
          );
    const parts = mayNeedFileStore(content) ? undefined : toParts(content, options);
    const earlier = this.inFlight.get(name);
    if (Array.isArray(parts) && !earlier) {
      const events = emit(parts);
      return run.calls.perform("output", () => commit(events), { begun: true });
    }

    const readAndCommit = async (): Promise<Sent> => {
      try {
        const [read] = await Promise.all([parts ?? storeParts(run, name, content, options), earlier]);
        return await commit(emit(read));
      } catch (thrown) {
        if (thrown instanceof Halt) throw thrown;
        if (!slot || run.stopping) return { thrown };
        return { ...(await run.journal.put(slot, { error: run.secrets.storeError(thrown) })), thrown };
      }
    };
    const sent = run.calls.perform("read", readAndCommit, { begun: true });
    const done: Promise<unknown> = Promise.allSettled([earlier, sent]).then(
      () => this.inFlight.get(name) === done && this.inFlight.delete(name),
    );
    this.inFlight.set(name, done);
    return sent;
  }
}
