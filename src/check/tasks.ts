/** The checks that need a real task: streaming, deduplication of messages, and isolation between callers. */
import {
  bearer,
  type CallOptions,
  type Client,
  fold,
  isInterrupted,
  isTerminal,
  type SendMessageResponse,
  type Task,
} from "../client/index.js";
import { toSendRequest } from "../client/message.js";
import type { SendMessageRequest } from "../protocol/types.js";
import { type Finding, fault, ok, skipped, warning } from "./finding.js";
import { describeOutcome, firstEvent, isRefusal, type RequestOutcome, toOutcome } from "./outcome.js";
import type { CheckedInterface } from "./subject.js";

export async function* examineTasks(
  subject: CheckedInterface,
  { text, skill }: { text: string; skill?: string | undefined },
): AsyncGenerator<Finding> {
  const { owner } = subject;
  const request = toSendRequest(text, { skill });
  const atOnce = { ...request, configuration: { returnImmediately: true } };
  const first = owner.card.capabilities.streaming
    ? yield* examineStream(owner, request)
    : await toOutcome(owner.call("SendMessage", atOnce));
  if (first.error) {
    const fix = "Give a text that the agent takes, and --skill if it has several. Otherwise see the agent's log";
    return yield fault("tasks.send", `The message was answered with ${describeOutcome(first)}`, fix);
  }
  const { task } = first.value;
  const again = await toOutcome(owner.call("SendMessage", atOnce));
  try {
    yield checkDuplicate(first.value, again);
    if (!task)
      return yield skipped(
        "isolation",
        "The agent answered with a message, and made no task",
        "Give a --send or a --skill that makes one",
      );
    const read = await toOutcome(owner.get(task.id));
    yield read.value
      ? ok("tasks.get", "The task can be read back")
      : fault(
          "tasks.get",
          `Reading the task back was answered with ${describeOutcome(read)}`,
          "Store a task before its id is returned",
        );
    yield* examineIsolation(subject, task);
  } finally {
    const open = [task, again.value?.task].flatMap((made) => (made && !isTerminal(made.status.state) ? made.id : []));
    for (const id of new Set(open)) await toOutcome(owner.cancel(id));
  }
}

async function* examineStream(
  owner: Client,
  request: SendMessageRequest,
): AsyncGenerator<Finding, RequestOutcome<SendMessageResponse>> {
  const check = "tasks.stream";
  const seen: SendMessageResponse = {};
  let opening: object | undefined;
  const read = await toOutcome(
    (async () => {
      for await (const { response } of owner.open("SendStreamingMessage", request)) {
        opening ??= response;
        seen.task = fold(seen.task, response);
        if (!seen.task) seen.message = response.message;
        // A stream may stay open while its task waits.
        if (seen.task && isInterrupted(seen.task.status.state)) break;
      }
    })(),
  );
  if (read.error && !opening) return read;
  const state = seen.task?.status.state ?? "TASK_STATE_COMPLETED";
  if (opening && !("task" in opening || "message" in opening)) {
    yield fault(check, "The stream opens with an update", "Send the Task first");
  } else if (read.error?.code === "TIMED_OUT") {
    yield isTerminal(state)
      ? fault(check, "The stream stays open after the task has ended", "Close it after a terminal state")
      : skipped(check, "The task did not end before the timeout", "Give a quicker --send, or a longer --timeout");
  } else if (read.error || !(isTerminal(state) || isInterrupted(state))) {
    const how = read.error ? `broke with ${describeOutcome(read)}` : `ended in ${state}`;
    yield fault(check, `The stream ${how}`, "Keep it open, with valid events, until the task has ended or waits");
  } else {
    yield ok(check, `The stream ran to ${seen.task ? state : "a message"}`);
  }
  return { value: seen };
}

function checkDuplicate(first: SendMessageResponse, again: RequestOutcome<SendMessageResponse>): Finding {
  const check = "tasks.duplicate";
  const answerId = ({ task, message }: SendMessageResponse) => task?.id ?? message?.messageId;
  const fix =
    "Store each messageId with its caller and its task, and answer a repeat with that task, as legate guard does";
  if (again.error) return warning(check, `A repeat of the message was answered with ${describeOutcome(again)}`, fix);
  if (answerId(again.value) === answerId(first)) return ok(check, "A repeat of the message gives the same answer");
  if (!first.task) return warning(check, "A repeat of the message got a new answer", fix);
  return fault(check, "One messageId made two tasks, so a caller's retry does the work twice", fix);
}

async function* examineIsolation({ anonymous, options }: CheckedInterface, task: Task): AsyncGenerator<Finding> {
  const fix = "Keep each task's owner, look tasks up by owner and id, and answer TASK_NOT_FOUND to anyone else";
  const open = (await probeAccess(anonymous, task, {})).reached;
  yield open.length > 0
    ? fault("isolation.anonymous", `A caller without credentials reaches the task by ${open.join(", ")}`, fix)
    : ok("isolation.anonymous", "The task is hidden from a caller without credentials");

  const check = "isolation.other-caller";
  if (options.secondToken === undefined)
    return yield skipped(check, "Isolation between callers needs a second one", "Give --second-token");
  const credentials = bearer(options.secondToken);
  const missing = await toOutcome(anonymous.get(crypto.randomUUID(), { credentials }));
  if (isRefusal(missing))
    return yield fault(
      check,
      `The second token was refused: ${describeOutcome(missing)}`,
      "Give a valid token of another caller",
    );
  const { reached, read } = await probeAccess(anonymous, task, { credentials });
  if (reached.length > 0)
    yield fault(check, `The second caller reaches the first one's task by ${reached.join(", ")}`, fix);
  else if (read.error?.code === missing.error?.code) yield ok(check, "To the second caller, the task does not exist");
  else yield warning(check, `The second caller can tell that the task exists, from ${describeOutcome(read)}`, fix);
}

/** Tries each operation on the task as this caller, and returns the names of those that got access. */
async function probeAccess(client: Client, { id, contextId }: Task, options: CallOptions) {
  const read = await toOutcome(client.get(id, options));
  const listed = await toOutcome(client.call("ListTasks", { contextId, historyLength: 0 }, options));
  const subscribed = await toOutcome(firstEvent(client.open("SubscribeToTask", { id }, options)));
  const canceled = await toOutcome(client.cancel(id, options));
  const ways = {
    GetTask: read.value,
    ListTasks: listed.value?.tasks.some((other) => other.id === id),
    SubscribeToTask: subscribed.value,
    // That error is about the task's state, so the owner was not checked first.
    CancelTask: canceled.value || canceled.error?.code === "TASK_NOT_CANCELABLE",
  };
  return { read, reached: Object.entries(ways).flatMap(([name, got]) => (got ? name : [])) };
}
