import type { Command } from "commander";
import { addConnectionOptions, type CommandHelp, command, JSON_LINES, repeated } from "./declare.js";

const URL = "http://127.0.0.1:4100";
const REFUSED = { 4: "the agent rejected the credentials" };
const TASK_EXITS = {
  0: "the task completed",
  1: "the task failed, was rejected or was canceled, or the request failed",
  3: "the task waits for an answer, an approval or a credential",
  ...REFUSED,
};

const tasks = () => import("../call/tasks.js");

export function addCallCommands(program: Command): void {
  const callCommand = (name: string, description: string, help: CommandHelp) =>
    command(program, name, description, { exits: REFUSED, ...help }).argument(
      "<url>",
      "the URL of the agent or its card",
    );

  const card = callCommand("card", "show an agent's card", {
    examples: [`card ${URL}`, "card https://orders.example.com --keys orders.jwks.json --json"],
  })
    .option("--extended", "show the extended card, for authenticated callers")
    .action(async (url, options) => (await import("../call/card.js")).card(url, options));

  const send = callCommand("send", "send a message and follow its task", {
    examples: [
      `send ${URL} "Why is A-1042 late?"`,
      `send ${URL} --skill refund --data '{"orderId":"A-1042","cents":900}'`,
      `send ${URL} "Summarize this" --file report.pdf --output results`,
      `send ${URL} "It was damaged" --task TASK_ID`,
      `git diff | legate send ${URL} - > review.md`,
    ],
    exits: TASK_EXITS,
    json: "the task or the message as JSON, at the end",
  })
    .argument("[text]", "the message's text, or - to read it from standard input")
    .option("-s, --skill <id>", "the skill to use")
    .option("-d, --data <json>", "a data part: JSON, or @FILE (repeatable)", repeated)
    .option("-f, --file <path>", "a file part: a path, or a URL for the agent to fetch (repeatable)", repeated)
    .option("-o, --output <folder>", "save returned files in this folder")
    .option("--task <id>", "answer this task's question")
    .option("--question <id>", "answer only if --task still asks this question")
    .option("--code <code>", "send --task the code from its sign-in page, instead of a message")
    .option("--context <id>", "continue this conversation")
    .option("--message-id <id>", "the message's id, so that the agent can deduplicate a retry")
    .option("--no-wait", "print the task's id as soon as it is accepted")
    .action(async (url, text, options) => (await import("../call/send.js")).send(url, text, options));

  const chat = callCommand("chat", "chat with an agent, one message per line", {
    examples: [`chat ${URL}`, `chat ${URL} --skill explain --context CONTEXT_ID`],
    json: "each turn's task or message as JSON Lines",
  })
    .option("-s, --skill <id>", "the skill to use")
    .option("-o, --output <folder>", "save returned files in this folder")
    .option("--context <id>", "continue this conversation")
    .action(async (url, options) => (await import("../call/chat.js")).chat(url, options));

  const get = callCommand("get", "show a task", {
    examples: [`get ${URL} TASK_ID`, `get ${URL} TASK_ID --history --json`],
  })
    .argument("<task>", "the task's id")
    .option("--history", "also show its messages")
    .option("-o, --output <folder>", "save the task's files in this folder")
    .action(async (url, id, options) => (await tasks()).get(url, id, options));

  const list = callCommand("list", "list your tasks, newest first", {
    examples: [`list ${URL} --state input-required`, `list ${URL} --limit 500 | jq -r .id`],
    json: JSON_LINES,
  })
    .option("--state <state>", "only tasks in this state, such as working or failed")
    .option("--context <id>", "only this conversation's tasks")
    .option("-L, --limit <number>", "the maximum number of tasks", "30")
    .action(async (url, options) => (await tasks()).list(url, options));

  const watch = callCommand("watch", "follow a task until it ends", {
    examples: [`watch ${URL} TASK_ID`, `watch ${URL} TASK_ID --json | jq .statusUpdate`],
    exits: { 0: TASK_EXITS[0], 1: TASK_EXITS[1], ...REFUSED },
    json: "each event as JSON Lines",
  })
    .argument("<task>", "the task's id")
    .option("-o, --output <folder>", "save the task's files in this folder")
    .action(async (url, id, options) => (await import("../call/send.js")).watch(url, id, options));

  const cancel = callCommand("cancel", "cancel a task", { examples: [`cancel ${URL} TASK_ID`] })
    .argument("<task>", "the task's id")
    .action(async (url, id, options) => (await tasks()).cancel(url, id, options));

  for (const declared of [card, send, chat, get, list, watch, cancel]) {
    addConnectionOptions(declared)
      .option("--max-bytes <size>", "the maximum size of a response or event, such as 64MiB (default: 16MiB)")
      .option("--binding <name>", "jsonrpc, rest or grpc (default: the card's first)")
      .option("--protocol <version>", "the A2A version, such as 0.3 (default: the newest on the card)");
  }
}
