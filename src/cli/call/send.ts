/** `legate send` and `legate watch`. */

import type { Result, TaskStream } from "../../client/index.js";
import { findQuestionId } from "../../protocol/questions.js";
import type { Part } from "../../protocol/types.js";
import { ArgumentError } from "../errors.js";
import { EXIT } from "../exit.js";
import { readText } from "../options.js";
import { note, printJson, printLines } from "../output/print.js";
import { escapeLine, quoteForShell } from "../output/text.js";
import { type ConnectionFlags, withClient } from "./connect.js";
import { follow, type LiveOptions, noteEnding } from "./live.js";
import { dataPart, filePart, saveFiles, showParts } from "./parts.js";
import { readLegateMetadata, toExitCode } from "./states.js";

type FollowFlags = ConnectionFlags & { output?: string };

interface SendFlags extends FollowFlags {
  skill?: string;
  data?: string[];
  file?: string[];
  task?: string;
  question?: string;
  context?: string;
  messageId?: string;
  code?: string;
  wait: boolean;
}

export async function send(url: string, text: string | undefined, options: SendFlags): Promise<void> {
  if (options.code !== undefined) return sendCode(url, text, { ...options, code: options.code });
  const { skill, task: taskId, question, context: contextId, messageId, json } = options;
  if (question !== undefined && taskId === undefined) throw new ArgumentError("--question needs --task");
  const parts = await readParts(text, options);
  await withClient(url, options, async (client) => {
    const message = { skill, taskId, question, contextId, messageId };
    if (!options.wait) {
      const answer = await client.send(parts, { ...message, returnImmediately: true });
      if (json) return printJson({ task: answer.task, message: answer.message });
      return printLines([answer.task ? escapeLine(answer.task.id) : showParts(answer.parts)]);
    }
    const seen = taskId === undefined ? undefined : await client.get(taskId, { historyLength: 0 });
    await followSent(url, client.stream(parts, { ...message, signal: abortOnInterrupt() }), { ...options, seen });
  });
}

async function sendCode(url: string, text: string | undefined, options: SendFlags & { code: string }): Promise<void> {
  const { task: id, code, data, file } = options;
  if (id === undefined || (text ?? data ?? file) !== undefined)
    throw new ArgumentError("--code needs --task, and takes no message");
  await withClient(url, options, async (client) => {
    const seen = await client.get(id, { historyLength: 0 });
    await client.supply(seen, { code });
    if (options.wait)
      await followSent(url, client.watch(id, { signal: abortOnInterrupt() }), {
        ...options,
        seen,
        stopsAtQuestion: true,
      });
  });
}

async function followSent(
  url: string,
  stream: TaskStream,
  options: SendFlags & Pick<LiveOptions, "seen" | "stopsAtQuestion">,
) {
  const { json, seen, stopsAtQuestion } = options;
  // A person at a terminal can wait for an approver, but a script must not hang.
  const stops = { stopsAtApproval: !process.stderr.isTTY, stopsAtSignIn: true, stopsAtQuestion };
  const result = await followUntilInterrupted(url, stream, { prints: json ? "nothing" : "output", seen, ...stops });
  if (!result) return;
  await reportResult(url, result, options);
  if (json) await printJson({ task: result.task, message: result.message });
}

export const watch = (url: string, id: string, options: FollowFlags) =>
  withClient(url, options, async (client) => {
    const stream = client.watch(id, { signal: abortOnInterrupt() });
    const result = await followUntilInterrupted(url, stream, { prints: options.json ? "events" : "output" });
    if (result) await reportResult(url, result, options);
  });

async function readParts(text: string | undefined, { data = [], file = [] }: SendFlags): Promise<Part[]> {
  const written = text === undefined ? [] : [{ text: text === "-" ? await readText("-") : text }];
  const parts = [...written, ...(await Promise.all([...data.map(dataPart), ...file.map(filePart)]))];
  if (parts.length === 0) throw new ArgumentError("There is nothing to send. Give a text, --data or --file");
  return parts;
}

function abortOnInterrupt(): AbortSignal {
  const controller = new AbortController();
  process.once("SIGINT", () => controller.abort());
  return controller.signal;
}

/** Returns undefined on Ctrl-C. The task keeps running, so this prints how to follow or cancel it. */
async function followUntilInterrupted(url: string, stream: TaskStream, options: LiveOptions) {
  try {
    return await follow(stream, options);
  } catch (error) {
    if (Object(error).code !== "ABORTED") throw error;
    process.exitCode = EXIT.interrupted;
    if (stream.task)
      note(
        `The task goes on. Follow it, or cancel it:\n  ${commandLine("watch", url, stream.task.id)}\n  ${commandLine("cancel", url, stream.task.id)}`,
      );
    return undefined;
  }
}

async function reportResult(url: string, { state, task, parts }: Result, { output, json }: FollowFlags): Promise<void> {
  process.exitCode = toExitCode(state);
  if (output !== undefined || !json) await saveFiles(parts, output);
  if (!task) return;
  noteEnding(task);
  const question = findQuestionId(task.status);
  const answered = ["--task", task.id, ...(question ? ["--question", question] : [])];
  if (state === "TASK_STATE_INPUT_REQUIRED") note(`Answer: ${commandLine("send", url, ...answered, "ANSWER")}`);
  if (state !== "TASK_STATE_AUTH_REQUIRED") return;
  if (readLegateMetadata(task).signInUrl)
    note(`If the sign-in shows a code: ${commandLine("send", url, "--task", task.id, "--code", "CODE")}`);
  note(`Follow it: ${commandLine("watch", url, task.id)}`);
}

/** Formats a command to paste. The agent chose the task's id, so every word is quoted for the shell. */
const commandLine = (...words: string[]) => `legate ${words.map((word) => quoteForShell(escapeLine(word))).join(" ")}`;
