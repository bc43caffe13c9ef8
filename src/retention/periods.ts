/** How long each kind of data is kept, in milliseconds. Infinity is for ever. */
export interface Periods {
  /** From a task's end. */
  tasks: number;
  unknown: number;
  journals: number;
  files: number;
  /** From when it was made, or given up. */
  replies: number;
  deadLetters: number;
  /** From the task's removal. */
  retryKeys: number;
  once: number;
}

type Overrides = { [Kind in keyof Periods]?: number | undefined };

export interface Retention extends Periods {
  audit: number;
  skills: Record<string, Overrides>;
  tenants: Record<string, Overrides & { skills: Record<string, Overrides> }>;
}

const entry = <T>(named: Record<string, T> | undefined, name: string) =>
  named && Object.hasOwn(named, name) ? named[name] : undefined;

/** The tenant's entry for the skill, else the tenant's, else the skill's, else the default. */
export function periodOf(retention: Retention, kind: keyof Periods, of: { tenant: string; skill: string }): number {
  const tenant = entry(retention.tenants, of.tenant);
  return (
    entry(tenant?.skills, of.skill)?.[kind] ??
    tenant?.[kind] ??
    entry(retention.skills, of.skill)?.[kind] ??
    retention[kind]
  );
}

/** Every period that some tenant or skill has for this kind. */
export function periodsOf(retention: Retention, kind: keyof Periods): number[] {
  const tenants = Object.values(retention.tenants);
  const skills = [retention, ...tenants].flatMap((each) => Object.values(each.skills));
  return [retention, ...tenants, ...skills].flatMap((each) => each[kind] ?? []);
}
