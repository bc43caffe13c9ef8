/** The thread that writes. Transactions, fsyncs and checkpoints happen here, off the event loop. */
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { Refusal } from "../database.js";
import { applier, type FlatBatch } from "./batch.js";
import { connect } from "./connection.js";

export type WriterReply = Refusal[] | { code: string; message: string };

const port = parentPort as MessagePort;
const db = connect(workerData as string);
db.pragma("wal_autocheckpoint = 8192");
db.pragma("journal_size_limit = 67108864");
const apply = applier(db);

port.on("message", (batch: FlatBatch | null) => {
  if (batch === null) {
    db.close();
    return port.close();
  }
  let reply: WriterReply;
  try {
    reply = apply(batch);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    reply = { code, message };
  }
  port.postMessage(reply);
});
