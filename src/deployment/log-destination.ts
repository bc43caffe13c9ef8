import { type DestinationStream, pino } from "pino";

/** What is kept of the log while it cannot be written. Lines beyond that are dropped. */
const BACKLOG_BYTES = 1024 * 1024;

/** Standard output, for a log whose full disk must not end the process. */
export function logDestination(): DestinationStream {
  const destination = pino.destination({ sync: true, maxLength: BACKLOG_BYTES });
  // Only a write makes it try again, and an empty one always fits.
  return destination.on("error", () => {}).on("drop", () => destination.write(""));
}
