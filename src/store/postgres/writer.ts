import { setTimeout as sleep } from "node:timers/promises";
import type { RejectedWrite, Write } from "../database.js";
import type { StoreHealth } from "../health.js";
import { newId } from "../ids.js";
import { Outage } from "../outage.js";
import { commitReportingRejections, type SendCommands, tryFastCommit } from "./batch.js";
import { classifyError, type PostgresConnection, type StatementNames, sqlState, toOutage } from "./connection.js";
import type { Connector } from "./connector.js";
import { checkContinuity } from "./continuity.js";
import { type PipelineCommand, PipelineTimeout, pipeline } from "./pipeline.js";
import { type BatchStep, planBatch } from "./plan.js";

const ATTEMPTS = 4;
const RETRY_MS = 200;
/** Deadlock, serialization failure and lock timeout. The batch was rolled back and can be retried. */
const CONTENDED = ["40P01", "40001", "55P03"];
/** Raised by `begin_batch()` if the server has changed, commits are missing, or a restore has been recorded. */
const FENCED = "LG002";
/**
 * Once a process has freed a block of this size, glibc keeps twice as much freed memory for reuse. Otherwise the server
 * process gives its working memory back to the kernel after each statement, and takes page faults to get it again.
 */
const KEEP_FREED_MEMORY = "SELECT repeat(' ', 2 * 1024 * 1024) IS NULL";

export interface WriterOptions {
  connector: Connector;
  names: StatementNames;
  health: StoreHealth;
  /** How many milliseconds other nodes get, after a failover, to confirm that no commit was lost. */
  lease: number;
}

/**
 * Commits batches on one connection. Each batch has a number, which its transaction stores in this process's row of
 * `writers`. If a response is lost, that row shows whether the batch was committed. If the number is lower than one
 * already acknowledged, the database has been restored to an earlier state.
 */
export class PostgresWriter {
  private readonly id = newId();
  private client: PostgresConnection | undefined;
  private closed = false;
  private batches = 0;
  /** The last batch known to be committed, and the latest known restore. */
  private history = { acknowledged: 0, restore: 0 };
  private mustCheck = false;
  private readonly health: StoreHealth;

  constructor(private readonly options: WriterOptions) {
    this.health = options.health;
  }

  async open(): Promise<void> {
    this.history.restore = await this.checkIn();
  }

  async commit(batch: readonly Write[]): Promise<RejectedWrite[]> {
    const steps = planBatch(batch);
    for (let attempt = 1; ; attempt++) {
      if (this.health.stalled) throw this.health.stalled;
      if (this.mustCheck) await this.checkForRestore();
      const client = this.client ?? (await this.connect().catch((error) => Promise.reject<never>(toOutage(error))));
      try {
        const refusals = await this.withConnection(client, (send) => this.run(send, steps));
        if (refusals.length === 0) this.history.acknowledged = this.batches;
        return refusals;
      } catch (error) {
        const state = sqlState(error) ?? "";
        if (!classifyError(error) && state !== FENCED) throw error;
        // A read-only server has definitely not committed, and could not run `settle_batch` anyway.
        if (state === "25006") throw toOutage(error);
        const callersWait = !(error instanceof PipelineTimeout);
        if (state === FENCED) this.mustCheck = true;
        else if (CONTENDED.includes(state)) await this.endStalledWriters();
        else if (await this.resolveCommit(error, callersWait)) return [];
        if (attempt === ATTEMPTS || !callersWait) throw toOutage(error);
      }
    }
  }

  async close(): Promise<void> {
    // Best effort: a leftover row does no harm.
    if (!this.health.stalled)
      await this.queryValue({ text: "DELETE FROM writers WHERE id = $1", values: [this.id] }).catch(() => {});
    this.closed = true;
    await this.client?.close();
    this.client = undefined;
  }

  private async run(send: SendCommands, steps: readonly BatchStep[]): Promise<RejectedWrite[]> {
    const begin = {
      text: "SELECT begin_batch($1, $2, $3)",
      values: [this.id, ++this.batches, this.history.acknowledged],
    };
    return (await tryFastCommit(send, begin, steps)) ? [] : commitReportingRejections(send, begin, steps);
  }

  /** Throws the outage `restored` once for each new restore. */
  private async checkForRestore(): Promise<void> {
    const restore = await this.checkIn().catch((error) =>
      Promise.reject<never>(error instanceof Outage ? error : toOutage(error)),
    );
    this.mustCheck = false;
    if (restore === this.history.restore) return;
    this.history = { acknowledged: 0, restore };
    throw new Outage("restored", undefined);
  }

  /** Waits until `checkContinuity` has decided whether any commits were lost. Returns the latest restore's id. */
  private async checkIn(): Promise<number> {
    const deadline = performance.now() + this.options.lease;
    for (let contended = 0; ; await sleep(RETRY_MS)) {
      const writer = { id: this.id, ...this.history, overdue: performance.now() > deadline };
      try {
        const client = this.client ?? (await this.connect());
        const restore = await this.withConnection(client, (send) => checkContinuity(send, writer));
        if (restore !== undefined) return restore;
      } catch (error) {
        // Disconnecting rolls back the open transaction.
        this.disconnect();
        if (!CONTENDED.includes(sqlState(error) ?? "") || ++contended === ATTEMPTS) throw error;
        await this.endStalledWriters();
        continue;
      }
      const outage = new Outage("failover", undefined);
      this.health.failed(outage);
      if (!this.health.keepWaiting) throw outage;
    }
  }

  /** Retries until it learns whether the last batch was committed. Waiting requests fail after the first attempt. */
  private async resolveCommit(cause: unknown, callersWait: boolean): Promise<boolean> {
    const { health } = this;
    for (let tries = 0; ; tries++) {
      if (tries > 0 || !callersWait) {
        health.stalled ??= toOutage(cause);
        health.failed(health.stalled);
        if (!health.keepWaiting) throw health.stalled;
      }
      try {
        await this.endStalledWriters();
        const committed = await this.wasCommitted(this.batches);
        if (committed) this.history.acknowledged = this.batches;
        health.stalled = undefined;
        return committed;
      } catch {
        if (tries > 0) await sleep(RETRY_MS);
      }
    }
  }

  /** Waits for the batch if it is still running, and prevents it from committing if it has not arrived yet. */
  private async wasCommitted(batch: number): Promise<boolean> {
    return (await this.queryValue({ text: "SELECT settle_batch($1, $2)", values: [this.id, batch] })) === "t";
  }

  /** Best effort: if this fails, either the next query fails too, or the locks are released by a timeout. */
  private async endStalledWriters(): Promise<void> {
    await this.queryValue({ text: "SELECT end_stalled_writers()" }).catch(() => {});
  }

  private async queryValue(command: PipelineCommand): Promise<string | undefined> {
    return this.withConnection(this.client ?? (await this.connect()), async (send) => {
      const { outcomes, error } = await send([command]);
      if (error) throw error;
      return outcomes[0]?.rows[0]?.[0];
    });
  }

  /** Runs `work`, and discards the connection after an outage, since its state is then unknown. */
  private async withConnection<Result>(
    client: PostgresConnection,
    work: (send: SendCommands) => Promise<Result>,
  ): Promise<Result> {
    try {
      return await work((commands) => pipeline(client, this.options.names, commands));
    } catch (error) {
      if (classifyError(error)) this.disconnect();
      throw error;
    }
  }

  private async connect(): Promise<PostgresConnection> {
    if (this.closed) throw new Error("The store has been closed");
    const client = await this.options.connector.connect();
    if (client.direct) await pipeline(client, this.options.names, [{ text: KEEP_FREED_MEMORY }]);
    // Meanwhile the store may have been closed, or another connection opened.
    if (this.closed || this.client) void client.close();
    else this.client = client;
    return this.client ?? client;
  }

  private disconnect(): void {
    this.client?.destroy();
    this.client = undefined;
  }
}
