import type { Approval } from "../../store/approvals.js";

/** What a terminal would obey or hide: controls, direction changes, line separators and invisible characters. */
const HIDDEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Writes each hidden character as a JSON escape. */
export const visible = (text: string): string =>
  text.replace(HIDDEN, (found) =>
    found.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );

/** JSON that parses to the same value and is safe to print. */
export const visibleJson = (value: unknown): string =>
  JSON.stringify(value ?? null, null, 2)
    .split("\n")
    .map(visible)
    .join("\n");

export function describe({ id, taskId, caller, skill, effect, args, message, expiresAt, ...rest }: Approval): string {
  const fields = {
    task: taskId,
    skill: `${skill} (${rest.class})`,
    effect: effect ?? "(the whole skill)",
    tenant: caller.tenant,
    caller: [caller.agent, ...caller.chain].join(" <- "),
    user: caller.user ?? "(none)",
    expires: expiresAt,
  };
  const lines = Object.entries(fields).map(([name, value]) => [name, visible(value)]);
  lines.push(["args", visibleJson(args)]);
  if (message) lines.push(["message", visibleJson(message)]);
  const row = ([name = "", value = ""]: string[]) =>
    `  ${name.padEnd(9)}${value.replaceAll("\n", `\n${" ".repeat(11)}`)}`;
  return [visible(id), ...lines.map(row)].join("\n");
}
