/** An agent that delivers one answer in whatever way a test describes. It shares no code with Legate. */
import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { loopback } from "../../support/loopback.js";

export const ANSWER = "Order 7 has shipped";

const USUAL = {
  /** A key of VARIANTS: what the card says. */
  card: "v10",
  pieces: ["Order ", "7 ", "has ", "shipped"],
  /** A key of CARRIERS: the events that hold the answer. */
  carrier: "chunks",
  /**
   * How GetTask shows chunks: as `parts` of one artifact, as `fragments` that share an id, or only the `first` or `last`. With
   * `nothing` it shows no artifacts and no history, and with `forgets` no task that has ended.
   */
  store: "parts",
  /** What goes wrong in the stream of the send, at the piece numbered `at`. See `deliver`. */
  fault: "none",
  at: 1,
  /** `snapshot` opens with the Task. `bare` does not, and `python` also stores each event once more. Or `refused`. */
  subscription: "snapshot",
  /** `events`, `unterminated` (no blank line after the last), `pings` (one with JSON before each), `mislabelled` or `lines`. */
  framing: "events",
  refusesStreams: false,
  /** Leaves the zone out of times and the id out of status messages, and puts text where metadata belongs. */
  sloppy: false,
  /** Cancels the task when the stream of its send is dropped, as Mastra does. */
  cancelsOnDrop: false,
  /** Awaited before each step of the work. */
  pace: (_step: number) => sleep(4),
};

export const VARIANTS = {
  v10: { version: "1.0", streaming: true },
  v03: { version: "0.3", streaming: true },
  v10polled: { version: "1.0", streaming: false },
  v03polled: { version: "0.3", streaming: false },
};

const say = (text, messageId = randomUUID()) => ({ messageId, role: "ROLE_AGENT", parts: [{ text }] });
const status = (state, message?) => ({ statusUpdate: { status: { state: `TASK_STATE_${state}`, message } } });
const artifact = (text, more = {}) => ({
  artifactUpdate: { artifact: { artifactId: "a", parts: [{ text }] }, ...more },
});
const chunks = (pieces) =>
  pieces.map((text, n) => artifact(text, { append: n > 0, lastChunk: n === pieces.length - 1 }));
const sums = (pieces) => pieces.map((_, n) => pieces.slice(0, n + 1).join(""));
const completing = (events) => [...events, status("COMPLETED")];

/** What follows the opening Task. An `unsent` message goes only into the history. */
export const CARRIERS = {
  chunks: (pieces) => completing(chunks(pieces)),
  appends: (pieces) => completing(pieces.map((text) => artifact(text, { append: true }))),
  replacements: (pieces) => completing(sums(pieces).map((text) => artifact(text))),
  snapshots: (pieces) => completing(chunks(pieces)).map((event) => ({ ...event, asTask: true })),
  artifact: (pieces) => completing([artifact(pieces.join(""))]),
  "chunks, then a bare Task": (pieces) => [...chunks(pieces), { ...status("COMPLETED"), asTask: "bare" }],
  "chunks, then a Task": (pieces) => [...chunks(pieces), { ...status("COMPLETED"), asTask: true }],
  // Strands.
  "progress, then an artifact": (pieces) =>
    completing([...pieces.map((text) => status("WORKING", say(text))), artifact(pieces.join(""))]),
  "working message": (pieces) => completing([status("WORKING", say(pieces.join("")))]),
  "working messages": (pieces) => completing(pieces.map((text) => status("WORKING", say(text, "m")))),
  "last status": (pieces) => [status("COMPLETED", say(pieces.join("")))],
  "final message": (pieces) => [{ message: say(pieces.join("")) }],
  // These two make no task. Microsoft's Agent Framework streams the second.
  message: (pieces) => [{ message: say(pieces.join("")) }],
  messages: (pieces) => ["", ...pieces].map((text) => ({ message: say(text, "m") })),
  "messages with the text so far": (pieces) => sums(pieces).map((text) => ({ message: say(text, "m") })),
  // The Python SDK 0.3 sends the error in the stream, and leaves the task as it was.
  throws: (pieces) => [...chunks(pieces).slice(0, 1), { error: { code: -32603, message: "The warehouse is closed" } }],
  "throws, and completes": (pieces) => completing(CARRIERS.throws(pieces)),
  "throws after a message, and completes": (pieces) =>
    completing([status("WORKING", say(pieces[0])), CARRIERS.throws(pieces)[1]]),
  "asks in its history": () => [{ unsent: say("Which order?") }, status("INPUT_REQUIRED")],
  rejects: (pieces) => [...chunks(pieces), status("REJECTED", say("Not after all"))],
};

export const makesTask = ({ carrier }) => !carrier.startsWith("message");

/** One message's work. It goes on whether or not anyone reads. */
class Job {
  readonly id = randomUUID();
  readonly readers = new Set<{ write(event): void; end(): void }>();
  task;
  finished: Promise<void>;
  over = false;
  /** Whether the stream of its send has closed. */
  dropped = false;
  last;

  constructor(
    readonly habits,
    message,
  ) {
    this.task = {
      id: this.id,
      contextId: "c",
      status: { state: "TASK_STATE_WORKING" },
      artifacts: [],
      history: [message],
    };
  }

  get shown() {
    const { store } = this.habits;
    return store === "nothing" ? { ...this.task, artifacts: undefined, history: undefined } : this.task;
  }

  async run() {
    for (const [step, { asTask, ...event }] of CARRIERS[this.habits.carrier](this.habits.pieces).entries()) {
      await this.habits.pace(step);
      if (this.over) break;
      if (event.unsent) {
        this.task.history.push(event.unsent);
        continue;
      }
      this.save(event);
      const update = event.statusUpdate ?? event.artifactUpdate;
      if (update) Object.assign(update, { taskId: this.id, contextId: "c" });
      const task = asTask === "bare" ? { ...this.task, artifacts: undefined } : this.task;
      this.last = asTask ? { task: structuredClone(task) } : event;
      for (const reader of this.readers) reader.write(this.last);
    }
    this.over = true;
    for (const reader of this.readers) reader.end();
  }

  save({ statusUpdate, artifactUpdate }) {
    const { task, habits } = this;
    if (statusUpdate) {
      if (task.status.message) task.history.push(task.status.message);
      task.status = statusUpdate.status;
    }
    if (!artifactUpdate || (habits.store === "first" && artifactUpdate.append)) return;
    const added = structuredClone(artifactUpdate.artifact);
    if (habits.store === "fragments") task.artifacts.push(added);
    else if (artifactUpdate.append && task.artifacts[0] && habits.store !== "last")
      task.artifacts[0].parts.push(...added.parts);
    else task.artifacts = [added];
  }

  cancel() {
    if (!this.over) this.task.status = { state: "TASK_STATE_CANCELED" };
    this.over = true;
  }
}

/** Writes the events of a send to its stream, with the fault that the agent has. */
function deliver({ fault, at }, out) {
  let [pieces, held] = [0, undefined];
  return {
    write(event) {
      const ends = (event.task ?? event.statusUpdate)?.status.state === "TASK_STATE_COMPLETED";
      const strikes = pieces++ === at;
      if (strikes && fault === "breaks") return out.destroy();
      if (strikes && fault === "closes") return out.end();
      if (strikes && fault === "garbage") return out.write({ artifactUpdate: { artifact: 7 } });
      if (strikes && !ends && fault === "omits") return;
      if (strikes && !ends && fault === "repeats") out.write(event);
      if (fault === "late" && event.artifactUpdate) [event, held] = [held, event];
      if (event) out.write(event);
    },
    end() {
      if (held) out.write(held);
      if (fault !== "stays open") out.end();
    },
  };
}

const V03 = {
  "message/send": "SendMessage",
  "message/stream": "SendStreamingMessage",
  "tasks/get": "GetTask",
  "tasks/cancel": "CancelTask",
  "tasks/resubscribe": "SubscribeToTask",
};
const KINDS = { task: "task", message: "message", statusUpdate: "status-update", artifactUpdate: "artifact-update" };

function wireForm(value, { version, sloppy }) {
  return JSON.stringify(value, (key, field) => {
    if (sloppy && key === "status") {
      const message = field.message && { ...field.message, messageId: undefined, metadata: "none" };
      return { ...field, message, timestamp: "2030-01-31T12:00:00.123456" };
    }
    if (version === "1.0" || !field) return field;
    if (key === "state" || key === "role")
      return field
        .replace(/^(TASK_STATE|ROLE)_/, "")
        .toLowerCase()
        .replace("_", "-");
    if (key === "parts") return field.map((part) => ({ kind: "text", ...part }));
    const name = key === "result" && Object.keys(KINDS).find((name) => field[name]);
    return name ? { kind: KINDS[name], ...field[name] } : field;
  });
}

export async function startAgent() {
  const orders = new Map();
  const jobs = new Map();
  const server = await loopback(async (request, response) => {
    const variant = request.url.split("/")[1];
    const { version, streaming } = VARIANTS[variant];
    if (request.method === "GET")
      return void response.end(JSON.stringify(cardFor(`${server.url}/${variant}/rpc`, version, streaming)));
    const { id = null, params = {}, ...call } = await json(request).catch(() => ({}));
    const method = V03[call.method] ?? call.method;
    const order = params.message ? orders.get(params.message.parts?.[0]?.text) : jobs.get(params.id);
    const text = (body) => wireForm({ jsonrpc: "2.0", id, ...body }, { version, sloppy: order?.habits.sloppy });
    const reply = (body) => void response.writeHead(200, { "content-type": "application/json" }).end(text(body));
    const refuse = (code, message) => reply({ error: { code, message } });
    if (!order) return refuse(-32001, "No such task");
    const { habits } = order;
    order.methods.push(method);
    const openStream = () =>
      streamTo(response, habits.framing, (event) => text(event.error ? event : { result: event }));

    if (method === "SendStreamingMessage" && habits.refusesStreams) return refuse(-32004, "Streaming is not supported");
    if (params.message) {
      order.job = new Job(habits, { ...params.message, role: "ROLE_USER" });
      order.runs++;
      jobs.set(order.job.id, order);
    }
    const { job } = order;
    if (method === "SendStreamingMessage") {
      const out = openStream();
      if (makesTask(habits)) out.write({ task: job.shown });
      job.readers.add(deliver(habits, out));
      response.on("close", () => {
        job.dropped = true;
        if (habits.cancelsOnDrop) job.cancel();
      });
      return job.run();
    }
    if (method === "SendMessage") {
      const { returnImmediately, blocking, historyLength } = params.configuration ?? {};
      const running = job.run();
      if (!makesTask(habits) || !(returnImmediately || blocking === false)) await running;
      if (job.last?.error) return reply(job.last);
      if (job.last?.message) return reply({ result: { message: say(habits.pieces.join("")) } });
      return reply({ result: { task: historyLength === 0 ? { ...job.task, history: undefined } : job.task } });
    }
    if (method === "CancelTask") job.cancel();
    if (method !== "SubscribeToTask") {
      if (job.over && habits.store === "forgets") return refuse(-32001, "No such task");
      return reply({ result: params.historyLength === 0 ? { ...job.shown, history: undefined } : job.shown });
    }
    if (job.over || habits.subscription === "refused") return refuse(-32004, "The task cannot be subscribed to");
    const out = openStream();
    if (habits.subscription === "snapshot") out.write({ task: job.shown });
    if (habits.subscription === "python") job.readers.add({ write: (event) => job.save(event), end() {} });
    job.readers.add(out);
  });

  /** Returns the `text` of a message that is answered in this way, and a record of what the agent then sees. */
  function order(changes = {}) {
    const habits = { ...USUAL, ...changes };
    const made = {
      habits,
      text: randomUUID(),
      url: `${server.url}/${habits.card}`,
      methods: [],
      runs: 0,
      job: undefined,
    };
    orders.set(made.text, made);
    return made;
  }
  return { url: server.url, order };
}

function streamTo(response, framing, encode) {
  const type = { lines: "application/x-ndjson", mislabelled: "text/plain" }[framing] ?? "text/event-stream";
  response.writeHead(200, { "content-type": type });
  response.flushHeaders();
  let [count, closed] = [0, false];
  const frames = {
    events: (text) => `data: ${text}\n\n`,
    unterminated: (text) => `${count++ ? "\n\n" : ""}data: ${text}`,
    pings: (text) => `event: ping\ndata: {"at":1}\n\ndata: ${text}\n\n`,
    mislabelled: (text) => `data: ${text}\n\n`,
    lines: (text) => `${text}\n`,
  };
  const closing = (close) => () => {
    if (!closed) close();
    closed = true;
  };
  return {
    write: (event) => void (closed || response.write(frames[framing](encode(event)))),
    end: closing(() => response.end()),
    // What was written arrives first, and the response is left without its end.
    destroy: closing(() => response.socket?.end()),
  };
}

function cardFor(url, version, streaming) {
  const address =
    version === "1.0"
      ? { supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }] }
      : { url, protocolVersion: "0.3.0", preferredTransport: "JSONRPC" };
  const skills = [{ id: "track", name: "Track", description: "Tracks an order", tags: ["orders"] }];
  const modes = { defaultInputModes: ["text/plain"], defaultOutputModes: ["text/plain"] };
  return {
    name: "Orders",
    description: "Tracks orders",
    version: "1",
    capabilities: { streaming },
    skills,
    ...modes,
    ...address,
  };
}
