/** `skipped` means that the check could not run. Only a `fault` makes `legate check` fail. */
export type FindingLevel = "ok" | "warning" | "fault" | "skipped";

export interface Finding {
  /** A stable name for what was examined, such as `errors.task-not-found`. */
  check: string;
  level: FindingLevel;
  /** What was observed. It can quote the agent. */
  saw: string;
  /** What to change or, for a skipped check, which option would let it run. */
  fix?: string | undefined;
  /** The interface's binding and version. Unset for findings about the card. */
  interface?: string | undefined;
}

const at =
  (level: FindingLevel) =>
  (check: string, saw: string, fix: string): Finding => ({ check, level, saw, fix });

export const ok = (check: string, saw: string): Finding => ({ check, level: "ok", saw });
export const warning = at("warning");
export const fault = at("fault");
export const skipped = at("skipped");
