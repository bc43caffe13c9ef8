import { type DestinationStream, pino } from "pino";

/** How much of the log is buffered while it cannot be written. Further lines are dropped. */
const BACKLOG_BYTES = 1024 * 1024;

/** Returns standard output as a log destination that does not crash the process when the disk is full. */
export function logDestination(): DestinationStream {
  const destination = pino.destination({ sync: true, maxLength: BACKLOG_BYTES });
  // The destination retries its backlog only on a write, and an empty write fits even when the buffer is full.
  return destination.on("error", () => {}).on("drop", () => destination.write(""));
}
