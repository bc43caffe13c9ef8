import { EventEmitter, on } from "node:events";
import { raw } from "sql-template-tag";
import { expect, onTestFinished, vi } from "vitest";
import { BUFFER_LIMITS } from "../../../src/store/chunks/task-buffer.js";
import { wordFor } from "../../support/push.js";
import { rows } from "../../support/restore.js";
import { host } from "../../support/server.js";
import { reading } from "../../support/skills.js";

export const eventually = (check) => vi.waitFor(check, { timeout: 15_000, interval: 30 });

/** Sets a buffer's times for one test. By default none of them passes, however slowly the test runs. */
export function setBufferTimes(times = {}) {
  const before = { ...BUFFER_LIMITS };
  Object.assign(BUFFER_LIMITS, { ms: 600_000, yieldMs: 600_000, ...times });
  onTestFinished(() => void Object.assign(BUFFER_LIMITS, before));
}

/** Reads a stream in the background. `events` leaves out the opening Task, and `ended` gives the error, if any. */
export async function follow(opening) {
  const stream = await opening;
  const { value: first } = await stream.next();
  const [events, arrivals] = [[], new EventEmitter().setMaxListeners(0)];
  let isOpen = true;
  const read = async () => {
    for await (const event of stream) arrivals.emit("change", events.push(event));
  };
  const ended = read()
    .catch((error) => error)
    .finally(() => {
      isOpen = false;
      arrivals.emit("change");
    });
  async function until(isWanted) {
    while (!events.some(isWanted)) {
      if (!isOpen) throw new Error(`The stream ended after ${events.map(wordFor).slice(-5)}`, { cause: await ended });
      await new Promise((changed) => arrivals.once("change", changed));
    }
  }
  return { first, id: first.task.id, events, ended, until, got: (word) => until((event) => wordFor(event) === word) };
}

/** The text of an artifact, as a caller puts it together from events. */
export const textFrom = (events, name = "answer") =>
  events
    .flatMap(({ artifactUpdate }) => (artifactUpdate?.artifact.artifactId === name ? artifactUpdate : []))
    .reduce((text, { append, artifact }) => (append ? text : "") + artifact.parts[0].text, "");

/** Resumes after each of `ids`, and expects the known events that follow: all, or the first `limit`. */
export async function expectToResume(caller, id, events, { ids = [1, ...events.map(idOf)], limit = Infinity } = {}) {
  expect(events.map(idOf)).toEqual(events.map((_, index) => index + 2));
  for (const after of ids) {
    const wanted = events.slice(after - 1, after - 1 + limit);
    const got = [];
    for await (const event of await caller.subscribe(id, after)) if (got.push(event) > wanted.length) break;
    expect(got[0].task.id).toBe(id);
    expectSame(got.slice(1), wanted, `after event ${after}`);
  }
}

const idOf = ({ id }) => id;

/** Like `toEqual`, which is slow for this many events, so it runs only to show a difference. */
export function expectSame(got, wanted, message) {
  if (JSON.stringify(got) !== JSON.stringify(wanted)) expect(got, message).toEqual(wanted);
}

export const recordOf = async ({ config }, id) =>
  JSON.parse((await rows(config.store, `SELECT record FROM tasks WHERE id = '${id}'`))[0].record);

export const bufferedText = async ({ config }) =>
  (await rows(config.store, "SELECT lines FROM chunk_buffer")).map(({ lines }) => lines).join("\n");

/** Another node on a server's store. */
export function beside({ config: { store, secret }, issuer }, agent, keys = {}) {
  return host(agent, { store, secret, issuer, ...keys });
}

/**
 * A seam for `host`. `commit` and `read` may be set to functions that run first, and can delay or fail the call.
 * Without `signals`, the node hears none from the others.
 */
export function tap({ signals = true } = {}) {
  const self = {
    commit: undefined,
    read: undefined,
    /** Runs SQL as the node. */
    run: undefined,
    intercept(database) {
      self.run = (...queries) => database.commit([queries.map((one) => ({ query: one.strings ? one : raw(one) }))]);
      return {
        ...database,
        ...(!signals && { signals: { publish() {}, subscribe() {} } }),
        commit: async (batch) => (await self.commit?.(batch)) ?? database.commit(batch),
        read: async (query) => (await self.read?.(query)) ?? database.read(query),
      };
    },
  };
  return self;
}

/** A model whose tokens the test dictates. `skill` streams them as "answer", and `tokens` is for other handlers. */
export function dictation(options = {}) {
  const said = new EventEmitter();
  async function* tokens({ id, signal }) {
    const heard = on(said, id, { signal });
    yield "0 ";
    for await (const [text] of heard) {
      if (text === undefined) return;
      yield text;
    }
  }

  /** Adds `say`, which waits for each token to reach the caller, and `finish`, which waits for the stream's end. */
  async function control(opening) {
    const stream = await follow(opening);
    await stream.got("0 ");
    const push = (text?) => said.emit(stream.id, text);
    async function say(...texts) {
      for (const text of texts) await (push(text) && stream.got(text));
    }
    return { ...stream, push, say, finish: () => push() && stream.ended };
  }

  return {
    tokens,
    control,
    skill: reading(async (_, task) => void (await task.stream("answer", () => tokens(task))), options),
    /** Starts a task, and leaves "0 " in its log and "1 2 " in its buffer. */
    async start(caller, content?) {
      const stream = await control(caller.stream(content));
      await stream.say("1 ", "2 ");
      return stream;
    },
  };
}

export const writesTo = (table) => (batch) => batch.flat().some(({ statement }) => statement?.table === table);
