/** The worker thread that runs transactions or checkpoints off the event loop. */
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { createApplier } from "./batch.js";
import { checkpoint } from "./checkpoint.js";
import { connect } from "./connection.js";
import type { Job } from "./thread.js";

const port = parentPort as MessagePort;
const db = connect(workerData as string);
const apply = createApplier(db);

port.on("message", (job: Job | null) => {
  if (job === "checkpoint") checkpoint(db);
  if (job) return port.postMessage(job === "checkpoint" ? [] : apply(job));
  db.close();
  port.close();
});
port.postMessage("ready");
