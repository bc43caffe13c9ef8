/** The worker thread that runs transactions, fsyncs and checkpoints off the event loop. */
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { createApplier, type FlatBatch } from "./batch.js";
import { connect } from "./connection.js";

const port = parentPort as MessagePort;
const db = connect(workerData as string);
const apply = createApplier(db);

port.on("message", (batch: FlatBatch | null) => {
  if (batch) return port.postMessage(apply(batch));
  db.close();
  port.close();
});
port.postMessage("ready");
