/** What A2A 0.3 calls the things that 1.0 renamed. */
import type { OperationName } from "../operations.js";
import type { Role, TaskState } from "../types.js";

/** 0.3 cannot list tasks over JSON-RPC. */
export const METHODS = {
  SendMessage: "message/send",
  SendStreamingMessage: "message/stream",
  GetTask: "tasks/get",
  CancelTask: "tasks/cancel",
  SubscribeToTask: "tasks/resubscribe",
  CreateTaskPushNotificationConfig: "tasks/pushNotificationConfig/set",
  GetTaskPushNotificationConfig: "tasks/pushNotificationConfig/get",
  ListTaskPushNotificationConfigs: "tasks/pushNotificationConfig/list",
  DeleteTaskPushNotificationConfig: "tasks/pushNotificationConfig/delete",
  GetExtendedAgentCard: "agent/getAuthenticatedExtendedCard",
} satisfies Partial<Record<OperationName, string>>;

export type SharedOperation = keyof typeof METHODS;

export const ROLES: Record<Role, string> = { ROLE_USER: "user", ROLE_AGENT: "agent" };

export const STATES: Record<TaskState, string> = {
  TASK_STATE_SUBMITTED: "submitted",
  TASK_STATE_WORKING: "working",
  TASK_STATE_INPUT_REQUIRED: "input-required",
  TASK_STATE_AUTH_REQUIRED: "auth-required",
  TASK_STATE_COMPLETED: "completed",
  TASK_STATE_FAILED: "failed",
  TASK_STATE_CANCELED: "canceled",
  TASK_STATE_REJECTED: "rejected",
};

/** The `kind` of each field of a StreamResponse. */
export const KINDS = {
  task: "task",
  message: "message",
  statusUpdate: "status-update",
  artifactUpdate: "artifact-update",
};

/** Data in 0.3 is an object. The official SDKs send any other value as `{ value }`, with this key in the part's metadata. */
export const WRAPPED = "data_part_compat";
