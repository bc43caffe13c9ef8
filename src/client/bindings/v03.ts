/** Translates requests and responses for agents that speak A2A 0.3. The rest of the client sees only 1.0. */
import type { RequestOf } from "../../protocol/operations.js";
import type { SendMessageRequest, Task } from "../../protocol/types.js";
import { METHODS } from "../../protocol/v03/names.js";
import { readResult } from "../../protocol/v03/read.js";
import { writeParams } from "../../protocol/v03/write.js";
import { errorMessage, unsent } from "../errors.js";
import { invalidAnswer } from "../responses.js";
import { type Framing, jsonRpcEnvelope } from "./framing.js";

export function v03JsonRpc(url: URL): Framing {
  const envelope = jsonRpcEnvelope(url);
  return ({ name }, request) => {
    if (name === "ListTasks")
      throw unsent("UNSUPPORTED_OPERATION", "The agent speaks A2A 0.3, which cannot list tasks");
    let params: object | undefined;
    try {
      params = writeParams(name, request as RequestOf<typeof name>);
    } catch (error) {
      throw unsent("INVALID_PARAMS", `The request cannot be written in A2A 0.3: ${errorMessage(error)}`, error);
    }
    const frame = envelope(METHODS[name], params);
    function unwrap(json: unknown): unknown {
      const result = frame.unwrap(json);
      try {
        return limitHistory(readResult(name as keyof typeof METHODS, result), request);
      } catch (error) {
        throw invalidAnswer(error);
      }
    }
    return { ...frame, unwrap, version: "0.3" };
  };
}

/** A2A 0.3 cannot express `historyLength: 0`, so the history is removed from the response instead. */
function limitHistory(answer: unknown, request: Partial<SendMessageRequest> & { historyLength?: number }): unknown {
  if ((request.configuration ?? request).historyLength !== 0) return answer;
  const task = (request.message ? (answer as { task?: Task }).task : answer) as Task | undefined;
  if (task) task.history = undefined;
  return answer;
}
