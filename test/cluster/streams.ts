/** Holds all that a task's clients were sent against the task's replay. A mismatch is thrown. */
import assert from "node:assert/strict";
import { isTerminal } from "legate/client";
import { textOf } from "../support/rest.js";
import { follow, stateOf, viewOf } from "./caller.js";
import { digestOf, same, settled } from "./compare.js";
import { resultOf, wholeText } from "./model.js";

/** The events of a task that has ended, after the one numbered `after`. */
async function replay(owner, id, after = 1) {
  const reader = { after, events: [] };
  while (!isTerminal(stateOf(reader.events.at(-1)))) await follow(owner, id, reader);
  checkNumbers(reader);
  return reader.events;
}

function checkNumbers({ after, events }) {
  const at = events.findIndex(({ id }, index) => id !== after + index + 1);
  if (at >= 0) assert.fail(`a stream has a gap or a repeat: event ${events[at].id} came after ${after + at}`);
}

const digestOfEvents = (events) => digestOf(events.map(({ id, event }) => [id, event]));

/**
 * Checks a task that has ended. After a restore, only what was sent before the copy was begun, at `keptUntil`, must
 * still be there. Gives the digests from which `checkReplays` checks a streamed text again.
 */
export async function checkStreams(plan, task, told, { owner, keptUntil = Number.POSITIVE_INFINITY }) {
  const stored = await replay(owner, task.id);
  const isKept = ({ at }) => at < keptUntil;
  for (const { after, events } of told.readers) {
    const kept = events.filter(isKept);
    checkNumbers({ after, events: kept });
    for (const { id, event } of kept)
      same(
        settled(stored[id - 2]?.event ?? null),
        settled(event),
        `the replay's event ${id} is not the one that was sent`,
      );
  }
  if (!plan.tokens) return undefined;

  const views = viewsOf(stored);
  same(viewOf(task), views.at(-1), "the task is not what its events add up to");
  for (const { source, from, to, shown } of told.views.filter(isKept)) {
    const matches = ({ state, text }) => state === shown.state && text === shown.text;
    if (views.slice(from - 1, to).some(matches)) continue;
    const [found, wanted] = [shown, views[from - 1]].map((view) => JSON.stringify(view));
    assert.fail(`${source} showed ${found}, though event ${from} had been sent, which gives ${wanted}`);
  }
  checkText(plan, task, views);
  const middle = 1 + (plan.peekAt % stored.length);
  return [1, middle].map((after) => ({ after, digest: digestOfEvents(stored.slice(after - 1)) }));
}

/** The task's state and text as of each event. The first event is the task as it was submitted. */
function viewsOf(events) {
  const views = [{ state: "TASK_STATE_SUBMITTED", text: "" }];
  for (const kept of events) {
    const { state, text } = views.at(-1);
    const { artifact, append } = kept.event.artifactUpdate ?? {};
    const next = artifact?.artifactId === "text" ? (append ? text : "") + textOf(artifact) : text;
    views.push({ state: stateOf(kept) ?? state, text: next });
  }
  return views;
}

/** A run that was interrupted or canceled leaves the start of its text, and one that completed leaves all of it. */
function checkText(plan, task, views) {
  for (const [index, { text }] of views.entries()) {
    if (views[index + 1]?.text.startsWith(text)) continue;
    same(text, wholeText(plan, text).slice(0, text.length), `the text as of event ${index + 1} is wrong`);
  }
  if (task.status.state !== "TASK_STATE_COMPLETED") return;
  const { text } = views.at(-1);
  same(text, wholeText(plan, text), "the final text is wrong");
  const result = task.artifacts.find(({ artifactId }) => artifactId === "result");
  same(textOf(result), resultOf(text), "the result is that of another text");
}

/** A stream replays as it did when its task ended, from its start and from its middle, however it is stored by now. */
export async function checkReplays({ id, replays = [] }, owner) {
  for (const { after, digest } of replays) {
    const events = await replay(owner, id, after);
    if (digestOfEvents(events) !== digest) assert.fail(`its replay after ${after} changed: ${JSON.stringify(events)}`);
  }
}
