/** `legate tasks check`: reports which open tasks would pause on new code. */
import { checkTasks, type TaskCheck } from "../../server/check-tasks.js";
import { configFile, findConfig } from "../config.js";
import { EXIT } from "../exit.js";
import type { CommonFlags } from "../options.js";
import { note, printJsonLines, printLines } from "../output/print.js";
import { escapeLine } from "../output/text.js";
import { loadVersions } from "../serve/load-agent.js";

/** Tasks with an unknown verdict are buffered and printed last, up to this many. */
const MAX_UNKNOWN = 1000;

export async function check(
  agentFile: string | undefined,
  options: CommonFlags & { previous?: string[] },
): Promise<void> {
  const config = await findConfig(configFile(options.config, agentFile));
  const agent = await loadVersions(agentFile, options.previous);
  // Each replay is aborted partway, so a handler's rejected promises do not indicate a bug.
  process.on("unhandledRejection", () => {});

  const counts = { continues: 0, pauses: 0, unknown: 0 };
  const unknown: string[] = [];
  await checkTasks(agent, config, async (checked) => {
    const count = ++counts[checked.verdict];
    if (checked.verdict === "pauses") process.exitCode = EXIT.failed;
    if (options.json) await printJsonLines([checked]);
    else if (checked.verdict === "pauses") await printLines([count === 1 && "Would pause:", describe(checked)]);
    else if (checked.verdict === "unknown" && count <= MAX_UNKNOWN) unknown.push(describe(checked));
  });
  if (options.json) return;

  if (unknown.length > 0) await printLines(["Cannot be judged without running them:", ...unknown]);
  if (counts.unknown > MAX_UNKNOWN) note(`And ${counts.unknown - MAX_UNKNOWN} more. --json lists them all.`);
  const total = counts.continues + counts.pauses + counts.unknown;
  const name = escapeLine(agent.name);
  await printLines([
    total === 0
      ? `The store has no open task of an agent named ${name}.`
      : `Open tasks of ${name}: ${counts.continues} would go on, ${counts.pauses} would pause, ${counts.unknown} cannot be judged.`,
  ]);
}

const describe = ({ task, skill, problem }: TaskCheck & { problem: string }) =>
  `  ${escapeLine(`${task} (${skill}): ${problem}`)}`;
