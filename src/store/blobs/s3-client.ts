/** Sends signed requests to one S3-compatible bucket, and retries transient failures. */
import { hash } from "node:crypto";
import { AwsV4Signer } from "aws4fetch";
import { EgressError, type Outbound } from "../../egress/index.js";
import { backoff } from "../../timing/backoff.js";
import { retry } from "../../timing/retry.js";
import { Outage } from "../outage.js";
import { BlobError } from "./backend.js";
import { type CredentialSource, createCredentialSource, type S3CredentialSettings } from "./s3-credentials.js";

export interface S3Settings extends S3CredentialSettings {
  /** The bucket's URL, with the bucket name in the host or in the path. */
  url: string;
  /** Prepended to every object key. */
  prefix: string;
  region: string;
}

export interface S3Request {
  method: "GET" | "PUT" | "POST" | "DELETE";
  /** Absent for a request to the bucket itself. */
  key?: string;
  query?: Record<string, string>;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  /** S3 error codes that the caller expects, and that are not thrown. */
  expected?: readonly string[];
}

const REQUEST_MS = 120_000;
const IDLE_TIMEOUT_MS = 30_000;
const TRANSIENT_CODES = ["InternalError", "OperationAborted", "SlowDown", "RequestTimeout"];
/** Treated as transient, so that a task waits for new credentials even if that takes a restart. */
const EXPIRED_CODES = ["ExpiredToken", "TokenRefreshRequired"];
/** S3 returns these for credentials that have been replaced, or that have not propagated yet. */
const UNKNOWN_KEY_CODES = ["InvalidAccessKeyId", "InvalidToken"];
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", "#39": "'", "#34": '"' };

/** Returns the text of each XML element with this name. Entities are not decoded. */
export const findXmlValues = (xml: string, name: string): string[] =>
  Array.from(xml.matchAll(new RegExp(`<${name}>([^<]*)</${name}>`, "g")), (match) => match[1] as string);

class TransientError extends Error {}

export class S3Client {
  private readonly credentials: CredentialSource;

  constructor(
    private readonly settings: S3Settings,
    private readonly outbound: Outbound,
  ) {
    this.credentials = createCredentialSource(settings);
  }

  send(request: S3Request): Promise<{ etag: string | undefined; xml: string }> {
    return withRetries(async () => {
      const { url, options } = await this.sign(request);
      const { status, headers, body } = await this.outbound.request(url, { ...options, timeout: REQUEST_MS });
      const xml = body.toString();
      this.check(request, status, xml);
      return { etag: headers.etag, xml };
    });
  }

  /** Streams the response body with backpressure. Only time spent waiting for S3 counts toward the timeout. */
  async *read(request: S3Request): AsyncGenerator<Uint8Array> {
    let stop = new AbortController();
    const withIdleTimeout = async <T>(answer: Promise<T>): Promise<T> => {
      const timer = setTimeout(
        () => stop.abort(new TransientError(`S3 sent nothing for ${IDLE_TIMEOUT_MS} ms`)),
        IDLE_TIMEOUT_MS,
      );
      return answer.finally(() => clearTimeout(timer));
    };
    try {
      const reader = await withRetries(async () => {
        stop = new AbortController();
        const { url, options } = await this.sign(request);
        const unbounded = { timeout: Number.POSITIVE_INFINITY, maxBytes: Number.POSITIVE_INFINITY };
        const response = await withIdleTimeout(
          this.outbound.fetch(url, { ...options, ...unbounded, signal: stop.signal }),
        );
        if (response.ok) return response.body?.getReader();
        return void this.check(request, response.status, await withIdleTimeout(response.text()));
      });
      while (reader) {
        const { done, value } = await withIdleTimeout(reader.read()).catch((error) =>
          Promise.reject(new Outage("unreachable", error)),
        );
        if (done) return;
        yield value;
      }
    } finally {
      stop.abort();
    }
  }

  private async sign({ method, key, query, headers, body }: S3Request) {
    const { url: bucket, region } = this.settings;
    const { accessKeyId, secretAccessKey, sessionToken } = await this.credentials
      .get()
      .catch((error) => Promise.reject(new TransientError(error.message)));
    const url = new URL(key === undefined ? bucket : `${bucket}/${key}`);
    url.search = new URLSearchParams(query).toString();
    const signed = await new AwsV4Signer({
      ...{ service: "s3", region, accessKeyId, secretAccessKey, sessionToken, method, url: url.href },
      headers: { ...headers, "x-amz-content-sha256": hash("sha256", body ?? "") },
    }).sign();
    return { url, options: { method, headers: Object.fromEntries(signed.headers), body } };
  }

  /** Throws if the response is an error. CompleteMultipartUpload can report one in the body of a 200. */
  private check({ method, expected }: S3Request, status: number, xml: string): void {
    const code = /<Error[\s>]/.test(xml) ? (findXmlValues(xml, "Code")[0] ?? "") : undefined;
    if (code === undefined ? status < 300 : expected?.includes(code)) return;
    const answer = `S3 answered a ${method} with ${status} ${describeError(xml)}`.trim();
    const isAmong = (codes: string[]) => codes.includes(code ?? "");
    if (isAmong(EXPIRED_CODES) || (this.credentials.invalidate && isAmong(UNKNOWN_KEY_CODES))) {
      this.credentials.invalidate?.();
      throw new TransientError(`${answer}. Renew the key in files.s3, credentialsFile or credentials`);
    }
    if (status >= 500 || status === 429 || isAmong(TRANSIENT_CODES)) throw new TransientError(answer);
    throw new BlobError("STORAGE_REFUSED", `${answer}. Check files.s3, and what its key may do in the bucket`);
  }
}

/** Returns only S3's error code and message, on one line, since the other elements can hold the session token. */
function describeError(xml: string): string {
  const [code = "", message] = ["Code", "Message"].map((name) => findXmlValues(xml, name)[0]?.slice(0, 400));
  const text = message
    ? `${code} (${message.replace(/&(#?\w+);/g, (entity, name) => ENTITIES[name] ?? entity)})`
    : code;
  return text.replace(/\p{C}+/gu, " ");
}

const isTransient = (error: unknown) =>
  error instanceof TransientError ||
  (error instanceof EgressError && ["UNREACHABLE", "TIMED_OUT"].includes(error.code));

const withRetries = <T>(attempt: () => Promise<T>): Promise<T> =>
  retry(attempt, { when: isTransient, attempts: 4, delay: backoff({ base: 400, jitter: [0, 1] }) }).catch((error) =>
    Promise.reject(isTransient(error) ? new Outage("unreachable", error) : error),
  );
