import type { Config } from "../config/index.js";

/** How long each kind of data is kept, in milliseconds. Infinity means forever. */
export interface PeriodsByKind {
  /** Counted from the task's end, like the next three. */
  tasks: number;
  unknown: number;
  journals: number;
  files: number;
  /** Counted from when the reply was stored, or the webhook was dead-lettered. */
  replies: number;
  deadLetters: number;
  /** Counted from the task's deletion, like `once`. */
  retryKeys: number;
  once: number;
}

export type Retention = Config["retention"];

const entry = <T>(named: Record<string, T> | undefined, name: string) =>
  named && Object.hasOwn(named, name) ? named[name] : undefined;

/** Returns the most specific period: the tenant's for the skill, the tenant's, the skill's, or the default. */
export function findPeriod(
  retention: Retention,
  kind: keyof PeriodsByKind,
  of: { tenant: string; skill: string },
): number {
  const tenant = entry(retention.tenants, of.tenant);
  return (
    entry(tenant?.skills, of.skill)?.[kind] ??
    tenant?.[kind] ??
    entry(retention.skills, of.skill)?.[kind] ??
    retention[kind]
  );
}

/** Returns every period configured for this kind of data: the default and all overrides. */
export function listPeriods(retention: Retention, kind: keyof PeriodsByKind): number[] {
  const tenants = Object.values(retention.tenants);
  const skills = [retention, ...tenants].flatMap((each) => Object.values(each.skills));
  return [retention, ...tenants, ...skills].flatMap((each) => each[kind] ?? []);
}
