import type { Command } from "commander";
import { type CommandHelp, deploymentCommand, JSON_LINES, repeated } from "./declare.js";

const REASONS = "diverged, version, restored or crashing";

export function addTasksCommands(program: Command): void {
  const tasks = program
    .command("tasks")
    .description("retry failed tasks, resume or abandon paused ones, and check new code");
  const load = () => import("../operate/tasks.js");
  const operatorCommand = (name: string, description: string, help: CommandHelp) =>
    deploymentCommand(tasks, name, description, help)
      .option("--url <url>", "the server (default: the configuration's)")
      .option("-t, --token <token>", "an operator's credential (default: $LEGATE_TOKEN, or the local approver key)");

  deploymentCommand(tasks, "check", "replay the open tasks on new code, and list those that would pause", {
    examples: ["tasks check", "tasks check agent.ts --previous v1/agent.ts --config production.yaml"],
    exits: { 0: "no task would pause", 1: "a task would pause, or the check failed" },
    json: "each open task's verdict as JSON Lines",
  })
    .argument("[agent]", "the new agent file, as for legate serve (default: agent.ts)")
    .option("--previous <file>", "an earlier version that will be served beside it (repeatable)", repeated)
    .action(async (agentFile, options) => (await import("../operate/tasks-check.js")).check(agentFile, options));

  operatorCommand("list", "list the tenant's paused tasks, newest first", {
    examples: ["tasks list", "tasks list --paused diverged --skill refund", "tasks list --uncompensated"],
    json: JSON_LINES,
  })
    .option("--paused [reason]", `paused tasks (the default), optionally for one reason: ${REASONS}`)
    .option("--restored", "tasks that were open during a restore, paused or not")
    .option("--uncompensated", "tasks that ended with a compensation still owed")
    .option("-s, --skill <id>", "only this skill's tasks")
    .action(async (options) => (await load()).list(options));

  const pauseCommand = (name: "resume" | "abandon", description: string) =>
    operatorCommand(name, description, {
      examples: [`tasks ${name} TASK_ID`, `tasks ${name} --paused diverged --skill refund`],
      exits: { 1: "it failed for at least one task" },
      json: "each task as JSON Lines",
    })
      .argument("[id]", "the task's id")
      .option("--paused <reason>", `instead of an id, every task paused for this reason: ${REASONS}`)
      .option("-s, --skill <id>", "only this skill's tasks")
      .action(async (id, options) => (await load()).decide(name, id, options));
  pauseCommand(
    "resume",
    "resume a paused task; after a restore, effects that the store has no record of will run",
  ).option("--restored", "instead of an id, every task that was open during a restore, paused or not");
  pauseCommand("abandon", "end a paused task without running its code or its compensations");

  operatorCommand("retry", "run a failed task on from where it stopped, as a new task that repeats no effect", {
    examples: ["tasks retry TASK_ID", "tasks retry --failed --skill refund --since 2h --dry-run"],
    exits: { 1: "at least one task cannot be retried" },
    json: "each retry as JSON Lines",
  })
    .argument("[id]", "the task's id")
    .option("--failed", "instead of an id, every failed task that has not been retried")
    .option("-s, --skill <id>", "only this skill's tasks")
    .option("--since <duration>", "only tasks that failed within this time, such as 2h")
    .option("--dry-run", "print what would be retried or refused, and change nothing")
    .action(async (id, options) => (await import("../operate/tasks-retry.js")).retry(id, options));

  operatorCommand("compensated", "record that you have compensated a task's effects by hand", {
    examples: ["tasks compensated TASK_ID"],
  })
    .argument("<id>", "the task's id")
    .action(async (id, options) => (await load()).markCompensated(id, options));
}
