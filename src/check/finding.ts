/** `skipped` is what could not be examined. Only a `fault` makes an agent unsound. */
export type Level = "ok" | "warning" | "fault" | "skipped";

export interface Finding {
  /** A stable name for what was examined, such as `errors.task-not-found`. */
  check: string;
  level: Level;
  /** What was seen. It can quote the agent. */
  saw: string;
  /** What to change, or what to give so that it can be examined. */
  fix?: string | undefined;
  /** The interface, as its binding and version. The card has none. */
  interface?: string | undefined;
}

const at =
  (level: Level) =>
  (check: string, saw: string, fix: string): Finding => ({ check, level, saw, fix });

export const ok = (check: string, saw: string): Finding => ({ check, level: "ok", saw });
export const warning = at("warning");
export const fault = at("fault");
export const skipped = at("skipped");
