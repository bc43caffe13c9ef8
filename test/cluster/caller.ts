/** What a caller does with one task, from its first send to its last event. */
import { setTimeout as sleep } from "node:timers/promises";
import { isTerminal } from "legate/client";
import { textOf } from "../support/rest.js";
import { latch } from "../support/server.js";

/**
 * What a task's clients were told. Each of the `readers` has the `events` that followed the one numbered `after`.
 * Each of the `views` is a whole task, which must be the task as of an event between `from` and `to`.
 */
export const nothingTold = () => ({ ids: [], readers: [], views: [] });

/** Carries out a plan, and adds what the caller is told to `told`. `owner` and `approver` come from the balancer. */
export async function play(plan, told, { owner, approver, webhook, effects, acknowledged }) {
  const { name, skill, send, cancelAfter, tokens, steady, breakEvery } = plan;
  const midStream = latch();
  const reader = { after: 1, events: [], breakEvery, onEvent: (id) => id >= plan.peekAt && midStream.open() };
  told.readers.push(reader);
  const metadata = { skillId: skill, tokens, steady };
  const message = { messageId: name, role: "ROLE_USER", parts: [{ text: name }], metadata };
  const request = (returnImmediately) => ({
    message,
    configuration: { returnImmediately, taskPushNotificationConfig: webhook?.config },
  });
  const accepted = latch();
  let id;
  const see = (source, task, events) => told.views.push({ source, at: Date.now(), shown: viewOf(task), ...events });
  function accept(task) {
    told.ids.push(task.id);
    see("A send", task, { from: 1 });
    id ??= task.id;
    acknowledged();
    accepted.open();
  }
  const start = async (returnImmediately) => accept((await owner.call("SendMessage", request(returnImmediately))).task);
  const unless = (code) => (error) => (error.code === code ? undefined : Promise.reject(error));

  async function stream(client, options, node) {
    if (told.ids.length > 0) return;
    reader.node = node;
    for await (const event of client.open("SendStreamingMessage", request(false), options)) {
      const { task } = event.response;
      if (task) accept(task);
      // A repeated send opens with the task as it stands, so its events are read by subscribing.
      if (task ? event.id !== 1 : keep(reader, event)) return;
    }
  }

  async function cancel() {
    await sleep(cancelAfter);
    const from = lastSent();
    told.canceled = await owner.call("CancelTask", { id }, reader.node).catch(unless("TASK_NOT_CANCELABLE"));
    if (told.canceled) see("CancelTask", told.canceled, { from });
  }

  async function answer() {
    await plan.beforeAnswer?.({ owner, id });
    const reply = { ...message, messageId: `${name} answer`, taskId: id };
    const answered = owner.call("SendMessage", { message: reply, configuration: { returnImmediately: true } });
    await (cancelAfter === undefined ? answered : answered.catch(unless("UNSUPPORTED_OPERATION")));
  }

  async function decide() {
    const approval = (await owner.call("GetTask", { id })).metadata?.legate?.approval;
    if (!approval) return;
    if (effects().length > 0) throw new Error("it acted before it was approved");
    // A decision whose answer was lost is not found a second time.
    const { status } = await approver.http("POST", `_legate/approvals/${approval.id}/${plan.decision}`);
    if (status >= 300 && status !== 404) throw new Error(`the decision got ${status}`);
  }

  async function attend() {
    for (let state; !isTerminal(state); ) {
      state = stateOf(reader.events.at(-1));
      if (state === "TASK_STATE_INPUT_REQUIRED") await answer();
      if (state === "TASK_STATE_AUTH_REQUIRED") await decide();
      if (!isTerminal(state)) await follow(owner, id, reader);
    }
    midStream.open();
  }

  const lastSent = () => Math.max(...told.readers.map(({ after, events }) => events.at(-1)?.id ?? after));

  /** Gets the task through another node than the one that streams it. */
  async function peek() {
    await midStream;
    for (let times = 0; times < 3; times++) {
      const from = lastSent();
      see("GetTask", await owner.call("GetTask", { id }, reader.node), { from });
      await sleep(70);
    }
  }

  /** A second reader, which starts from the task as it stands. A task that has ended refuses it. */
  async function join() {
    await midStream;
    const from = lastSent();
    const subscribe = async (client, options) => {
      for await (const opening of client.open("SubscribeToTask", { id }, options)) return opening;
    };
    const opening = await owner.withClient(subscribe, reader.node).catch(unless("UNSUPPORTED_OPERATION"));
    if (!opening) return;
    const { task } = opening.response;
    see(`A subscription at ${opening.id}`, task, { from: Math.max(from, opening.id), to: opening.id });
    const second = { after: opening.id, events: [] };
    told.readers.push(second);
    while (!isTerminal(stateOf(second.events.at(-1)) ?? task.status.state)) await follow(owner, id, second);
  }

  const sending = send === "streaming" ? owner.withClient(stream) : start(send === "immediate");
  const meanwhile = [
    plan.repeats && (() => start(true)),
    cancelAfter !== undefined && cancel,
    plan.peeks && peek,
    plan.joins && join,
  ];
  await Promise.all([sending.then(attend), ...meanwhile.map((act) => act && accepted.then(act))]);
}

export const stateOf = (kept) => kept?.event.statusUpdate?.status.state;

/** A task's state and its streamed text. */
export function viewOf({ status, artifacts = [] }) {
  const streamed = artifacts.find(({ artifactId }) => artifactId === "text");
  return { state: status.state, text: streamed ? textOf(streamed) : "" };
}

/** Adds an event to those read. True when the reader leaves: the task waits or has ended, or a break is due. */
function keep({ events, breakEvery = Number.POSITIVE_INFINITY, onEvent }, { id, response }) {
  events.push({ id, event: response, at: Date.now() });
  onEvent?.(id);
  const state = stateOf(events.at(-1));
  return isTerminal(state) || /_REQUIRED$/.test(state) || events.length % breakEvery === 0;
}

/** Resumes a task's stream after a reader's last event, and reads until `keep` says to leave. */
export function follow(owner, id, reader) {
  return owner.withClient(async (client, options, node) => {
    reader.node = node;
    const lastEventId = reader.events.at(-1)?.id ?? reader.after;
    for await (const event of client.open("SubscribeToTask", { id }, { ...options, lastEventId })) {
      if (!event.response.task && keep(reader, event)) return;
    }
    throw new Error("the stream ended before its task, with no error");
  });
}
