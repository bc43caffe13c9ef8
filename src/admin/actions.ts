/**
 * Every request by which an operator changes something. The server, the console and the command line all read this
 * table. The console bundles this file, so it must have no imports.
 */

/** The scopes that grant each permission. Any one is enough, and a 403 names the first. */
export const PERMISSIONS = {
  view: ["legate.view", "legate.admin"],
  admin: ["legate.admin"],
  peers: ["legate.peers", "legate.view", "legate.admin"],
  // Which of these two an approval needs depends on who owns the task, so gate/approvers.ts checks again.
  decide: ["legate.approve", "legate.confirm"],
} as const;

export type OperatorPermission = keyof typeof PERMISSIONS;

/** Each group has one file that passes its handlers to `actionRoutes`. */
export type ActionGroup = "approval" | "task" | "control" | "key" | "peer" | "push";

interface OperatorAction {
  method: "POST" | "DELETE";
  /** Relative to `/_legate`, with at most one parameter. */
  path: string;
  needs: OperatorPermission;
  /** The text of its button in the console. */
  label: string;
}

/** Each key is also the action's name in the audit log. */
export const ACTIONS = {
  "approval.approve": { method: "POST", path: "/approvals/:id/approve", needs: "decide", label: "Approve" },
  "approval.deny": { method: "POST", path: "/approvals/:id/deny", needs: "decide", label: "Deny" },
  "task.cancel": { method: "POST", path: "/tasks/:id/cancel", needs: "admin", label: "Cancel task" },
  "task.settle": { method: "POST", path: "/tasks/:id/settle", needs: "admin", label: "Settle" },
  "task.retry": { method: "POST", path: "/tasks/:id/retry", needs: "admin", label: "Retry" },
  "task.resume": { method: "POST", path: "/tasks/:id/resume", needs: "admin", label: "Resume" },
  "task.abandon": { method: "POST", path: "/tasks/:id/abandon", needs: "admin", label: "Abandon" },
  "task.compensated": { method: "POST", path: "/tasks/:id/compensated", needs: "admin", label: "Mark as compensated" },
  "control.add": { method: "POST", path: "/controls", needs: "admin", label: "Add a control" },
  "control.lift": { method: "DELETE", path: "/controls/:id", needs: "admin", label: "Lift" },
  "key.create": { method: "POST", path: "/keys", needs: "admin", label: "Create key" },
  "key.rotate": { method: "POST", path: "/keys/:id/rotate", needs: "admin", label: "Rotate" },
  "key.revoke": { method: "DELETE", path: "/keys/:id", needs: "admin", label: "Revoke" },
  "peer.verify": { method: "POST", path: "/peers/:id/verify", needs: "admin", label: "Check now" },
  "peer.approve": { method: "POST", path: "/peers/:id/approve", needs: "admin", label: "Accept change" },
  "peer.revoke": { method: "POST", path: "/peers/:id/revoke", needs: "admin", label: "Revoke" },
  "push.replay": { method: "POST", path: "/dead-letters/:id/replay", needs: "admin", label: "Replay" },
} satisfies Record<`${ActionGroup}.${string}`, OperatorAction>;

export type ActionName = keyof typeof ACTIONS;

/** Returns the method and the path, relative to `/_legate`, that perform an action on the object `id`. */
export function actionRequest(name: ActionName, id = ""): [method: string, path: string] {
  const { method, path } = ACTIONS[name];
  return [method, path.replace(":id", encodeURIComponent(id))];
}
