import { ClientError } from "../client/index.js";

/** A request's result or error. Many checks expect an error, so it is returned and not thrown. */
export type Outcome<Value = unknown> = { value: Value; error?: undefined } | { value?: undefined; error: ClientError };

export async function tried<Value>(work: Promise<Value>): Promise<Outcome<Value>> {
  try {
    return { value: await work };
  } catch (error) {
    if (error instanceof ClientError) return { error };
    throw error;
  }
}

/** Describes an outcome, to complete the sentence "... was answered with". */
export const answerOf = ({ error }: Outcome): string =>
  error ? `${error.code} (${error.message.slice(0, 200)})` : "success";

export const isRefusal = ({ error }: Outcome): boolean =>
  error?.code === "UNAUTHENTICATED" || error?.code === "PERMISSION_DENIED";

/** Returns a stream's first event, and closes the stream. */
export async function firstOf<Event>(events: AsyncIterable<Event>): Promise<Event | undefined> {
  for await (const event of events) return event;
  return undefined;
}
