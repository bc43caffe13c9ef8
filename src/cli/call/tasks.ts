/** `legate get`, `legate list` and `legate cancel`. */
import { resultOf } from "../../client/index.js";
import { TASK_STATES } from "../../protocol/states.js";
import type { Message, Task, TaskState } from "../../protocol/types.js";
import { ArgumentError } from "../errors.js";
import { formatFields } from "../output/layout.js";
import { printJson, printLines, printList, report } from "../output/print.js";
import { escapeLine, hangingIndent, paint } from "../output/text.js";
import { type ConnectionFlags, withClient } from "./connect.js";
import { saveFiles, showPart, showParts } from "./parts.js";
import { readLegateMetadata, stateName } from "./states.js";

export const get = (url: string, id: string, options: ConnectionFlags & { history?: boolean; output?: string }) =>
  withClient(url, options, async (client) => {
    const task = await client.get(id, { historyLength: options.history ? undefined : 0 });
    await (options.json ? printJson(task) : printLines(describe(task)));
    if (options.output !== undefined) await saveFiles(resultOf({ task }).parts, options.output);
  });

function describe(task: Task): string[] {
  const { id, contextId, status, history = [], artifacts = [] } = task;
  const block = (title: string, text: string) => [
    "",
    paint("bold", escapeLine(title)),
    `  ${hangingIndent(text.trimEnd(), 2)}`,
  ];
  return [
    ...formatFields({
      task: id,
      context: contextId,
      state: stateName(status.state),
      ...readLegateMetadata(task),
      updated: status.timestamp,
    }),
    ...history.flatMap(({ role, parts }) => block(role === "ROLE_USER" ? "User" : "Agent", showParts(parts))),
    ...(status.message ? block("Status", showParts(status.message.parts)) : []),
    ...artifacts.flatMap(({ artifactId, name, parts }) =>
      block(`Artifact ${name ?? artifactId}`, parts.map(showPart).join("")),
    ),
  ];
}

const isFromUser = ({ role }: Message) => role === "ROLE_USER";

export async function list(
  url: string,
  options: ConnectionFlags & { state?: string; context?: string; limit: string },
) {
  if (!/^[1-9]\d*$/.test(options.limit)) throw new ArgumentError("--limit must be a whole number, 1 or more");
  const limit = Number(options.limit);
  const status = options.state === undefined ? undefined : parseState(options.state);
  await withClient(url, options, (client) => {
    const tasks = client.list({ status, contextId: options.context, pageSize: Math.min(limit, 100), historyLength: 1 });
    return printList(options, first(limit, tasks), {
      row: ({ id, status, history }) => ({
        task: id,
        state: stateName(status.state),
        updated: status.timestamp?.replace(/\.\d+/, ""),
        message: showParts((status.message ?? history?.findLast(isFromUser))?.parts).replace(/\s+/g, " "),
      }),
      none: "No task matches.",
    });
  });
}

function parseState(given: string): TaskState {
  const state = TASK_STATES.find((state) => stateName(state) === stateName(given));
  if (state) return state;
  throw new ArgumentError(`--state must be one of ${TASK_STATES.map(stateName).join(", ")}`);
}

async function* first<Item>(limit: number, items: AsyncIterable<Item>): AsyncGenerator<Item> {
  let taken = 0;
  for await (const item of items) {
    yield item;
    if (++taken === limit) return;
  }
}

export const cancel = (url: string, id: string, options: ConnectionFlags) =>
  withClient(url, options, async (client) => {
    const task = await client.cancel(id);
    await report(options, task, escapeLine(`Task ${task.id} is ${stateName(task.status.state)}.`));
  });
