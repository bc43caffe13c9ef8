/** Reorders the end of a stream. An agent that publishes from two threads can send its last chunk after COMPLETED. */
import type { StreamResponse, Task, TaskArtifactUpdateEvent } from "../protocol/types.js";
import type { Attempt } from "./attempt.js";
import type { StreamEvent } from "./bindings/binding.js";
import { flatten, hasContent } from "./content.js";
import { ClientError } from "./errors.js";

export interface OrderedEvent extends StreamEvent<StreamResponse> {
  /** Marks a COMPLETED event to compare with the stored task: the stream stayed open, or a late chunk was skipped. */
  needsCheck?: boolean;
}

export type OpenStream = (onOpen?: Attempt["onOpen"]) => AsyncGenerator<OrderedEvent>;

/** How long to wait for more events after COMPLETED. Most streams close at once. */
const QUIET_MS = 250;

const isCompletion = ({ task, statusUpdate }: StreamResponse) =>
  (task ?? statusUpdate)?.status.state === "TASK_STATE_COMPLETED";

/** Opens a stream, and delays COMPLETED until after any late artifacts. A generator here would slow every event. */
export function withLateEvents(open: OpenStream): AsyncIterableIterator<OrderedEvent> {
  let disconnect: (() => void) | undefined;
  const events = open((given) => {
    disconnect = given;
  });
  let tail: AsyncGenerator<OrderedEvent> | undefined;
  const watch = (next: IteratorResult<OrderedEvent>) => {
    if (next.done || !isCompletion(next.value.response)) return next;
    tail = readTail(events, next.value);
    return tail.next();
  };
  return {
    next: () => tail?.next() ?? events.next().then(watch),
    async return() {
      // Disconnect first, because a generator's return() waits for any pending read.
      if (tail) disconnect?.();
      return events.return(undefined);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

/** Yields the artifacts that follow COMPLETED, and then the COMPLETED event. */
async function* readTail(events: AsyncGenerator<OrderedEvent>, first: OrderedEvent): AsyncGenerator<OrderedEvent> {
  let completion = first;
  let late = await nextWithTimeout(events);
  for (; late && !late.done; late = await nextWithTimeout(events)) {
    const { response } = late.value;
    if (response.task && isCompletion(response)) completion = late.value;
    if (!response.artifactUpdate) continue;
    const { task } = completion.response;
    if (task && endsWithChunk(task, response.artifactUpdate)) {
      completion = { ...completion, needsCheck: true };
      continue;
    }
    if (task) {
      // The late chunk appends to this Task's artifacts, so yield those first, under a WORKING status.
      const { id: taskId, contextId = "", status } = task;
      yield { ...completion, response: { task: { ...task, status: { state: "TASK_STATE_WORKING" } } } };
      completion = { id: undefined, bytes: 0, response: { statusUpdate: { taskId, contextId, status } } };
    }
    yield late.value;
  }
  yield late ? completion : { ...completion, needsCheck: true };
}

/** Whether a Task appears to include a chunk already. Repetitive text can give a false positive. */
function endsWithChunk({ artifacts = [] }: Task, { artifact, append }: TaskArtifactUpdateEvent): boolean {
  const shown = artifacts.filter(({ artifactId }) => artifactId === artifact.artifactId);
  return append === true && hasContent(artifact) && flatten(shown).endsWith(flatten([artifact]));
}

/** Returns the next event, or undefined if the stream is silent for QUIET_MS or breaks. */
function nextWithTimeout(events: AsyncGenerator<OrderedEvent>): Promise<IteratorResult<OrderedEvent> | undefined> {
  return new Promise((resolve, reject) => {
    const settle = (next?: IteratorResult<OrderedEvent>) => {
      clearTimeout(timer);
      resolve(next);
    };
    const timer = setTimeout(settle, QUIET_MS);
    events.next().then(settle, (error) => (isBrokenStream(error) ? settle() : reject(error)));
  });
}

const isBrokenStream = (error: unknown) =>
  error instanceof ClientError && (error.transient || error.fromAgent || error.code === "INVALID_ANSWER");
