import type { Json, Message, Part, SendMessageResponse, Task, TaskState } from "../protocol/types.js";
import { joinText, resultMessage, statusMessage, withoutReasoning } from "./content.js";

/** The result of a call. All of its content comes from the agent: treat it as untrusted data. */
export interface Result {
  /** Check this: a task that failed or was rejected is a result too. A direct message counts as completed. */
  state: TaskState;
  /** The text of the artifacts, one per line. Without artifacts, the text of the agent's final message. */
  text: string;
  /** The value of the first data part. */
  data: Json | undefined;
  /** Every part, with any thoughts and tool calls that `text` and `data` leave out. */
  parts: Part[];
  /** The text of the status message: a waiting task's question, or the reason for a failure. */
  statusText: string;
  /** An agent responds with either a task or a message. */
  task: Task | undefined;
  message: Message | undefined;
}

export function resultOf({ task, message }: SendMessageResponse): Result {
  const holders = task ? [...(task.artifacts ?? []), resultMessage(task)] : [message];
  const groups = holders.map((holder) => holder?.parts ?? []);
  const answer = withoutReasoning(groups);
  return {
    state: task?.status.state ?? "TASK_STATE_COMPLETED",
    text: answer.map(joinText).filter(Boolean).join("\n"),
    data: answer.flat().find(({ data }) => data !== undefined)?.data,
    parts: groups.flat(),
    statusText: joinText(task && statusMessage(task)?.parts),
    task,
    message,
  };
}
