/**
 * `task.fetch`. The first run gets a response as it arrives, and the journal gets it in one entry when its body ends.
 * The handler sees the end of the body only after that commit. A failure is stored too, so that an SDK's own retries
 * replay as they happened.
 */
import type { JournalEntry, Slot } from "../../store/journal.js";
import { type ResponseHead, type StoredError, type StoredResponse, slots } from "../machine/slots.js";
import type { Call } from "../run/call.js";
import { ExpectedRetries } from "../run/expected-retries.js";
import { markAsAbort, markHandled } from "../run/halt.js";
import type { Run } from "../run/run.js";
import { digestRequest } from "./fetch-request.js";
import { decodeBody, encodeBody, toFetchError, toResponse, toResponseHead } from "./fetch-response.js";
import { PullQueue } from "./pull-queue.js";
import { requestedDelay } from "./retry-after.js";
import { noteNewResult } from "./step.js";

/** Beside server errors, the statuses after which SDKs repeat a request. */
const RETRIED_STATUSES = [408, 409, 429];

export function storedFetch(run: Run, ...args: Parameters<typeof fetch>): Promise<Response> {
  // A replay skips the enclosing call, whose own result is stored.
  return run.scope.call ? fetch(...args) : markHandled(nameAndFetch(run, args));
}

async function nameAndFetch(run: Run, args: Parameters<typeof fetch>): Promise<Response> {
  const { calls, engine, journal, queue, scope } = run;
  const request = new Request(...args);
  const { digest, body } = await queue.next(digestRequest(request));
  const { name, next } = calls.numbered(scope.qualify(engine.hash(digest).slice(0, 22)));
  const responding = calls.start("fetch", name, (call) => {
    calls.declare("fetch", name);
    const entry = journal.get(slots.fetch(name));
    if (!entry) return new Exchange(run, call, request, body).start();
    return replay(run, call, entry, { url: request.url, wasRepeated: journal.has(slots.fetch(next)) });
  });
  try {
    const response = await responding;
    if (response.status >= 500 || RETRIED_STATUSES.includes(response.status))
      expectRetry(run, requestedDelay(response));
    return response;
  } catch (error) {
    expectRetry(run, 0);
    throw error;
  }
}

function expectRetry(run: Run, requestedMs: number): void {
  if (!run.is("running") || run.scope.branch?.closed) return;
  run.calls.expectedRetries ??= new ExpectedRetries(() => run.schedule());
  run.calls.expectedRetries.add(run.scope.item, requestedMs);
}

async function replay(
  run: Run,
  call: Call,
  entry: JournalEntry<StoredResponse>,
  { url, wasRepeated }: { url: string; wasRepeated: boolean },
): Promise<Response> {
  const { head } = entry.value;
  if (!head) return failBeforeResponse(run, call, entry);
  const body = new PullQueue<Uint8Array>();
  const deliverBody = () => {
    const bytes = decodeBody(entry.value);
    if (bytes.length > 0) body.push(bytes);
  };
  body.endWith(endOfBody(run, call, Promise.resolve(entry), deliverBody));
  await run.queue.at(head.order);
  const response = toResponse(head, url, body.toStream());
  // The wait before the next request has already been served. Model SDKs prefer this header to Retry-After.
  if (wasRepeated && !response.ok) response.headers.set("retry-after-ms", "1");
  return response;
}

async function failBeforeResponse(run: Run, call: Call, entry: JournalEntry<StoredResponse>): Promise<never> {
  await run.calls.deliver(entry);
  throw entry.value.error && toCallError(call, entry.value.error);
}

/** Nothing may be awaiting a request whose branch has lost, so its error must not end the process. */
function toCallError({ branch }: Call, stored: StoredError): Error {
  const error = toFetchError(stored);
  if (branch?.closed) markAsAbort(error);
  return error;
}

/** Settles in the journal's order. It is a call of its own, so that it is aborted if the run ends first. */
function endOfBody(run: Run, call: Call, stored: Promise<JournalEntry<StoredResponse>>, delivered = () => {}) {
  return run.calls.start("fetch", call.name, async () => {
    const entry = await stored;
    await run.calls.deliver(entry);
    delivered();
    if (entry.value.error) throw toCallError(call, entry.value.error);
  });
}

/** A request that has no stored response. */
class Exchange {
  private readonly slot: Slot<StoredResponse>;
  private readonly aborter = new AbortController();
  private readonly body = new PullQueue<Uint8Array>();

  constructor(
    private readonly run: Run,
    private readonly call: Call,
    private readonly request: Request,
    private readonly requestBody: Buffer | undefined,
  ) {
    this.slot = slots.fetch(call.name);
  }

  async start(): Promise<Response> {
    const { body, call, run } = this;
    const begun = run.is("stopping");
    if (begun) await run.calls.whenNeeded();
    let responded = (_: ResponseHead) => {};
    const responding = new Promise<ResponseHead>((resolve) => {
      responded = resolve;
    });
    const stored = run.calls.perform("read", async () => this.store(await this.receive(responded)), { begun });
    const first = await Promise.race([responding, stored]);
    if ("value" in first) return failBeforeResponse(run, call, first);
    run.calls.delayNewWorkUntil(stored);
    body.endWith(endOfBody(run, call, stored));
    await run.queue.at(first.order);
    const stream = body.toStream(() => this.aborter.abort());
    return toResponse(first, this.request.url, stream);
  }

  /** Reads the whole body, whether or not the handler does. */
  private async receive(responded: (head: ResponseHead) => void): Promise<StoredResponse> {
    const { aborter, call, request, requestBody, run } = this;
    // New work waits for this body, so a request that has lost a race must end.
    const signals = [request.signal, run.cancellation.signal, ...(call.branch?.signals ?? [])];
    const abort = () => aborter.abort(signals.find(({ aborted }) => aborted)?.reason);
    for (const signal of signals) signal.aborted ? abort() : signal.addEventListener("abort", abort);
    const limit = run.engine.settings.limits.outputBytes;
    const chunks: Uint8Array[] = [];
    let size = 0;
    let head: ResponseHead | undefined;
    let error: StoredResponse["error"];
    try {
      const send = () => fetch(request, { signal: aborter.signal, ...(requestBody && { body: requestBody }) });
      const response = await run.scope.inCall({ label: "task.fetch" }, send, run.engine.trace);
      head = toResponseHead(response, run.calls.nextUnstoredOrder());
      responded(head);
      for await (const chunk of response.body ?? []) {
        size += chunk.length;
        if (size > limit) break;
        chunks.push(chunk);
        if (chunk.length > 0) this.body.push(chunk.slice());
      }
    } catch (thrown) {
      // An error that the run's end caused says nothing about the request, so a later run must not find it stored.
      run.cancellation.signal.throwIfAborted();
      error = run.secrets.storeError(thrown);
    } finally {
      for (const signal of signals) signal.removeEventListener("abort", abort);
    }
    if (size > limit)
      throw run.authoringError(
        `The response to ${call.label} is over the limit of ${limit} bytes (limits.outputBytes)`,
      );
    return { head, ...encodeBody(Buffer.concat(chunks)), error };
  }

  private store(value: StoredResponse): Promise<JournalEntry<StoredResponse>> {
    const { run } = this;
    const checked = run.calls.toStoredValue(value, `The response to ${this.call.label}`);
    if (typeof checked === "string") throw run.authoringError(checked);
    return run.journal.put(this.slot, value, noteNewResult);
  }
}
