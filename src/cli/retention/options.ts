/** The options by which `legate erase` and `legate export` select a task, a user or a tenant. */
import { z } from "zod";
import { name } from "../../config/identity-values.js";
import { tenantName } from "../../config/operator-input.js";
import type { DataSubject } from "../../store/data-subject.js";
import { isId } from "../../store/ids.js";
import { UsageError } from "../errors.js";
import { type CommonFlags, parseFlags } from "../options.js";

export type SubjectFlags = CommonFlags & { task?: string; tenant?: string; user?: string; issuer?: string };

const subjectSchema = z.object({
  task: z.string().refine(isId, "must be a task's id").optional(),
  tenant: tenantName.optional(),
  user: name.optional(),
  issuer: name.optional(),
});

export function parseSubject(options: SubjectFlags): DataSubject {
  const { task, tenant, user, issuer } = parseFlags(subjectSchema, options);
  if (task && (tenant ?? user ?? issuer))
    throw new UsageError("--task cannot be combined with --tenant, --user or --issuer");
  if (task) return { kind: "task", task };
  if (issuer && !user) throw new UsageError("--issuer needs --user");
  if (tenant) return user ? { kind: "user", tenant, user, issuer } : { kind: "tenant", tenant };
  throw new UsageError(
    user
      ? "--user needs --tenant. Without tenants, give --tenant default"
      : "Name a --task, a --tenant, or a --tenant and a --user",
  );
}

export function describeSubject(subject: DataSubject): string {
  if (subject.kind === "task") return `the task ${subject.task}`;
  const tenant = `the tenant ${subject.tenant}`;
  return subject.kind === "tenant" ? tenant : `the user ${JSON.stringify(subject.user)} of ${tenant}`;
}
