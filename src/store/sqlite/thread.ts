import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { StoreError } from "../database.js";
import { findPackageFile } from "../package-file.js";
import type { BatchResult, FlatBatch } from "./batch.js";

export type Job = FlatBatch | "checkpoint";

/** Sends jobs, one at a time, to the worker in writer.ts. The worker starts on first use. */
export class WriterThread {
  private worker: Worker | undefined;
  private answer: ((applied: BatchResult) => void) | undefined;

  constructor(private readonly path: string) {}

  get started(): boolean {
    return this.worker !== undefined;
  }

  run(job: Job): Promise<BatchResult> {
    if (!this.worker) return this.startWith(job);
    this.worker.postMessage(job, job === "checkpoint" ? [] : job.transfer);
    return new Promise((resolve) => {
      this.answer = resolve;
    });
  }

  async close(): Promise<void> {
    this.worker?.postMessage(null);
    if (this.worker) await once(this.worker, "exit");
  }

  /** If the worker cannot start, for example because no file descriptor is free, only this job fails. */
  private async startWith(job: Job): Promise<BatchResult> {
    try {
      const worker = new Worker(findPackageFile("#sqlite-writer"), {
        workerData: this.path,
        // Pass on the profiler's flags, but not the process's loaders and preloads.
        execArgv: process.execArgv.filter((flag) => /^--cpu-prof($|-\w+=)/.test(flag)),
      });
      await once(worker, "message");
      // If the worker crashes, the commit's result is unknown, so the process must exit and recover on restart.
      worker.on("error", (cause) => {
        throw new StoreError("STORE_UNREADABLE", "The store's writer thread has stopped", { cause });
      });
      this.worker = worker.on("message", (applied: BatchResult) => this.answer?.(applied));
    } catch (error) {
      const { code, message = code } = error as NodeJS.ErrnoException;
      return { code: "SQLITE_CANTOPEN", message: `The writer thread could not start: ${message}` };
    }
    return this.run(job);
  }
}
