import { ClientError } from "../client/index.js";

/** A request's result or error. Many checks expect an error, so it is returned and not thrown. */
export type RequestOutcome<Value = unknown> =
  { value: Value; error?: undefined } | { value?: undefined; error: ClientError };

export async function toOutcome<Value>(work: Promise<Value>): Promise<RequestOutcome<Value>> {
  try {
    return { value: await work };
  } catch (error) {
    if (error instanceof ClientError) return { error };
    throw error;
  }
}

/** Describes an outcome, to complete the sentence "... was answered with". */
export const describeOutcome = ({ error }: RequestOutcome): string =>
  error ? `${error.code} (${error.message.slice(0, 200)})` : "success";

export const isRefusal = ({ error }: RequestOutcome): boolean =>
  error?.code === "UNAUTHENTICATED" || error?.code === "PERMISSION_DENIED";

/** Returns a stream's first event, and closes the stream. */
export async function firstEvent<Event>(events: AsyncIterable<Event>): Promise<Event | undefined> {
  for await (const event of events) return event;
  return undefined;
}
