import { Worker } from "node:worker_threads";
import type { Logger } from "pino";
import type { LeaseKeeper } from "../database.js";
import { findPackageFile } from "../package-file.js";
import type { FromThread, ThreadOptions, ToThread } from "./lease-thread.js";
import type { Login, PostgresLocation } from "./location.js";

/** Forwards heartbeats to the worker in lease-thread.ts, which renews leases while the event loop is blocked. */
export class ThreadLeaseKeeper implements LeaseKeeper {
  private worker: Worker | undefined;
  private started = false;

  constructor(
    private readonly location: PostgresLocation,
    private readonly log: Logger | undefined,
  ) {}

  heartbeat(node: string, lease: number): void {
    if (!this.started) this.start();
    this.post({ node, lease });
  }

  async close(): Promise<void> {
    this.started = true;
    await this.worker?.terminate();
  }

  private start(): void {
    this.started = true;
    const { url, password, passwordFile } = this.location;
    const asksForPassword = typeof password === "function";
    const location = { url, passwordFile, password: asksForPassword ? undefined : password };
    const failed = (err: unknown) =>
      this.log?.warn({ err }, "the lease thread failed, so this node can lose its lease if the event loop is blocked");
    try {
      const workerData: ThreadOptions = { location, asksForPassword };
      this.worker = new Worker(findPackageFile("#lease-thread"), { workerData, execArgv: [] });
      this.worker.on("error", failed).on("message", ({ login }: FromThread) => void this.sendPassword(login));
      this.worker.unref();
    } catch (error) {
      failed(error);
    }
  }

  /** Calls the password function for the worker. Errors are ignored, since the store's own connections report them. */
  private async sendPassword(login: Login): Promise<void> {
    const { password } = this.location;
    try {
      this.post({ password: typeof password === "function" ? await password(login) : "" });
    } catch {
      this.post({ password: "" });
    }
  }

  private post(message: ToThread): void {
    this.worker?.postMessage(message);
  }
}
