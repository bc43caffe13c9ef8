import type { EngineContext } from "../engine/context.js";
import type { Commit } from "../engine/ledger.js";
import type { Transition } from "../engine/machine/update.js";
import { readOwnedTask } from "../engine/operations/owned-task.js";
import type { WebhookPort } from "../engine/ports.js";
import type { CallContext, Service } from "../engine/service.js";
import type { Admitted, Gate } from "../gate/gate.js";
import { requireAllowedNow } from "../gate/refusals.js";
import type { Session } from "../gate/session.js";
import { A2AError, invalid } from "../protocol/errors.js";
import { OPERATIONS } from "../protocol/operations.js";
import type { TaskPushNotificationConfig } from "../protocol/types.js";
import type { ProtocolVersion } from "../protocol/versions.js";
import type { Change } from "../store/database.js";
import { isId, newId } from "../store/ids.js";
import type { TaskRecord } from "../store/task-record.js";
import { NEW_EVENTS, type PushContext, RECONFIGURED } from "./context.js";
import { WebhookDispatcher } from "./dispatcher.js";
import { OriginRateLimiter } from "./origin-rate-limiter.js";
import { checkFields, openTarget, sealTarget, toPublicConfig, type WebhookTarget } from "./target.js";
import { configure, unconfigure } from "./transitions.js";
import { WebhookUrlVerifier } from "./url-verifier.js";
import { addOutboxRow } from "./webhook-rows.js";

const CREATE = OPERATIONS.CreateTaskPushNotificationConfig.action;
const GET = OPERATIONS.GetTaskPushNotificationConfig.action;
const LIST = OPERATIONS.ListTaskPushNotificationConfigs.action;
const DELETE = OPERATIONS.DeleteTaskPushNotificationConfig.action;

const NO_LEASE = { node: "", due_at: 0 };

/** One agent's webhooks: the four push configuration operations, and the hooks that the engine calls on commits. */
export class Push implements WebhookPort {
  /** Delivers nothing until it is started. */
  readonly dispatcher: WebhookDispatcher;
  private readonly urlVerifier: WebhookUrlVerifier;
  private readonly hash: (text: string) => string;

  constructor(
    private readonly context: PushContext,
    private readonly gate: Gate,
  ) {
    const rateLimiter = new OriginRateLimiter(context);
    this.dispatcher = new WebhookDispatcher(context, rateLimiter);
    this.urlVerifier = new WebhookUrlVerifier(context, rateLimiter);
    this.hash = context.secret.hasher("push");
  }

  async register(
    session: Session,
    config: TaskPushNotificationConfig,
    work: Admitted | TaskRecord,
    version: ProtocolVersion | undefined,
  ): Promise<Transition> {
    if ("verdict" in work) {
      const { skill, input: args } = work;
      const request = { principal: session, action: CREATE, skill, effect: skill.effect, args, acts: false };
      requireAllowedNow(await this.gate.evaluate(request), session);
    } else await this.gate.permit(session, CREATE, work);
    // The default id is a hash of the URL, so that repeating a webhook in every message registers it only once.
    const target = toTarget({ session, version }, config, config.id || this.hash(config.url));
    return this.admit(target, "configuration.taskPushNotificationConfig.");
  }

  outbox({ task, entries }: Commit): Change[] {
    return entries.some((entry) => "event" in entry) ? [addOutboxRow(task.id)] : [];
  }

  committed({ task, entries, from }: Commit): void {
    // A follow-up message may have replaced a webhook's configuration.
    if (from > 0 && entries.some((entry) => "message" in entry)) void this.reconfigured(task.id);
    else if (!entries.some((entry) => "event" in entry)) return;
    else if (!this.dispatcher.onTaskChanged(task.id, task))
      this.context.store.database.signals.publish(NEW_EVENTS, task.id);
  }

  operations(engine: EngineContext): Partial<Service> {
    const { secret } = this.context;
    const permitted = async (session: Session, action: string, taskId: string) => {
      const task = await readOwnedTask(engine, session, taskId);
      await this.gate.permit(session, action, task);
      return task;
    };
    return {
      CreateTaskPushNotificationConfig: async (config, { session, version }) => {
        if (!config.taskId) throw invalid("taskId", "is required");
        const task = await permitted(session, CREATE, config.taskId);
        const target = toTarget({ session, version }, config, config.id || newId());
        await engine.ledger.change(task, await this.admit(target, ""));
        await this.reconfigured(task.id);
        return toPublicConfig(task.id, target);
      },

      GetTaskPushNotificationConfig: async ({ taskId, id }, { session }) => {
        await permitted(session, GET, taskId);
        const row = await this.dispatcher.webhooks.findBySlot(taskId, this.hash(id));
        if (!row) throw new A2AError("TASK_NOT_FOUND", "The task has no push configuration with that id");
        return toPublicConfig(taskId, openTarget(secret, row));
      },

      ListTaskPushNotificationConfigs: async ({ taskId, pageSize, pageToken }, { session }) => {
        await permitted(session, LIST, taskId);
        if (pageSize && pageSize < 0) throw invalid("pageSize", "must not be negative");
        if (pageToken && !isId(pageToken)) throw invalid("pageToken", "must be the nextPageToken of an earlier page");
        const rows = (await this.dispatcher.webhooks.listForTask(taskId)).filter(
          ({ serial }) => serial > (pageToken ?? ""),
        );
        const page = rows.slice(0, pageSize || undefined);
        return {
          configs: page.map((row) => toPublicConfig(taskId, openTarget(secret, row))),
          nextPageToken: page.length < rows.length ? page.at(-1)?.serial : "",
        };
      },

      DeleteTaskPushNotificationConfig: async ({ taskId, id }, { session }) => {
        const known = await permitted(session, DELETE, taskId);
        await engine.ledger.change(known, (task) => {
          const step = unconfigure(task, this.hash(id));
          return step && { ...step, audit: [{ action: DELETE, by: session, task: taskId }] };
        });
        await this.reconfigured(taskId);
        return undefined;
      },
    };
  }

  /** Validates a configuration, and returns the transition that stores it. `at` is its field path in the request. */
  private async admit(target: WebhookTarget, at: string): Promise<Transition> {
    const { secret, settings } = this.context;
    checkFields(target, at);
    const destination = this.hash(await this.urlVerifier.admit(target, `${at}url`));
    const slot = this.hash(target.id);
    return (task) => {
      const sealed = sealTarget(secret, { task_id: task.id, slot }, target);
      const { node, due_at } = this.dispatcher.offerLease({ destination, owner: target.by.owner }) ?? NO_LEASE;
      const step = configure(task, { slot, destination, sealed, node, due_at }, settings.perTask);
      step.audit = [{ action: CREATE, by: target.by, task: task.id }];
      return step;
    };
  }

  private reconfigured(taskId: string): Promise<void> {
    this.context.store.database.signals.publish(RECONFIGURED, taskId);
    return this.dispatcher.reconfigured(taskId);
  }
}

function toTarget(
  { session, version }: Pick<CallContext, "session" | "version">,
  { url, token, authentication }: TaskPushNotificationConfig,
  id: string,
): WebhookTarget {
  return { id, url, token, authentication, by: session, version };
}
