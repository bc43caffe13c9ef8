import { randomUUID } from "node:crypto";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { z } from "zod";
import { validateValue } from "../agent/input.js";
import type { Endpoint } from "../bindings/endpoint.js";
import { InboundCall } from "../bindings/inbound-call.js";
import type { RouteRequest } from "../bindings/routes.js";
import type { EventStream } from "../engine/service.js";
import { A2AError, invalid } from "../protocol/errors.js";
import { OPERATIONS, type OperationName, type ResponseOf } from "../protocol/operations.js";
import { withQuestion } from "../protocol/questions.js";
import { isTerminal } from "../protocol/states.js";
import type { Message, SendMessageResponse, Task, TaskState } from "../protocol/types.js";
import { PROTOCOL_VERSION } from "../protocol/versions.js";
import { IDEMPOTENCY_KEY } from "./meta.js";
import { refusalResult, replyResult, taskResult } from "./results.js";
import { type SkillTool, type ToolArguments, toPart } from "./skill-tools.js";

const taskToolSchema = z
  .strictObject({
    taskId: z.string().min(1),
    answer: z.unknown().optional(),
    question: z.string().optional(),
    cancel: z.boolean().optional(),
  })
  .refine(({ answer, cancel }) => answer === undefined || !cancel, "give answer or cancel, not both");

/** Whether to stop waiting and return. A call keeps waiting for an approval, since that comes from someone else. */
const needsCaller = (state: TaskState) => isTerminal(state) || state === "TASK_STATE_INPUT_REQUIRED";

const toToolResult = ({ task, message }: SendMessageResponse) =>
  task ? taskResult(task) : replyResult(message as Message);

interface ToolCallOptions {
  wait: number;
  meta: Record<string, unknown>;
  /** Whether a disconnect cancels the request, as it does from the 2026 revision on. */
  cancelable: boolean;
}

/** One incoming MCP tool call, carried out as A2A operations through the same InboundCall as any binding's. */
export class ToolCall {
  /** An error that another token could fix. MCP requires it as the HTTP status, which starts the client's sign-in. */
  challenge: A2AError | undefined;
  private readonly call: InboundCall;
  /** Resolves when the client has disconnected. */
  private readonly disconnected: Promise<void>;
  private hasDisconnected = false;

  constructor(
    endpoint: Endpoint,
    { incoming, session, onLeave }: RouteRequest,
    private readonly options: ToolCallOptions,
  ) {
    const headers = { ...incoming.headers, "a2a-version": PROTOCOL_VERSION, "last-event-id": undefined };
    // MCP carries trace context in `_meta`.
    const { traceparent, tracestate } = options.meta;
    if (typeof traceparent === "string")
      Object.assign(headers, { traceparent, tracestate: typeof tracestate === "string" ? tracestate : undefined });
    this.call = new InboundCall(
      { ...endpoint, authenticate: () => session },
      { incoming: { ...incoming, headers }, onLeave },
    );
    this.disconnected = new Promise<void>(onLeave).then(() => {
      this.hasDisconnected = true;
    });
  }

  start({ tool, toPart }: SkillTool, args: ToolArguments): Promise<CallToolResult> {
    const { cancelable, meta } = this.options;
    // Cancel on disconnect only if the skill is read-only and no idempotency key lets a retry find its task.
    const idempotencyKey = meta[IDEMPOTENCY_KEY] ?? this.call.incoming.headers["idempotency-key"];
    const cancelOnDisconnect = cancelable && tool.annotations?.readOnlyHint && idempotencyKey === undefined;
    return this.run(async () => {
      const sent = await this.send({ parts: [toPart(args)], metadata: { skillId: tool.name } });
      if (!(cancelOnDisconnect && this.hasDisconnected && sent.task && !isTerminal(sent.task.status.state)))
        return toToolResult(sent);
      return taskResult(await this.invoke("CancelTask", { id: sent.task.id }));
    });
  }

  follow(args: ToolArguments): Promise<CallToolResult> {
    return this.run(async () => {
      const checked = await validateValue(taskToolSchema, args, "arguments");
      if (checked.problem !== undefined) throw new A2AError("INVALID_PARAMS", checked.problem);
      const { taskId: id, answer, question, cancel } = checked.value as z.infer<typeof taskToolSchema>;
      if (answer !== undefined)
        return toToolResult(await this.send({ taskId: id, parts: [toPart(answer)], metadata: withQuestion(question) }));
      return taskResult(await (cancel ? this.invoke("CancelTask", { id }) : this.waitForTask(id)));
    });
  }

  /** Converts errors to results. The timeout is signaled as a disconnect, so the service returns the task as it is. */
  private async run(work: () => Promise<CallToolResult>): Promise<CallToolResult> {
    const { call } = this;
    let timer: NodeJS.Timeout | undefined;
    const timeUp = new Promise<void>((resolve) => {
      timer = setTimeout(resolve, this.options.wait);
    });
    call.onLeave = (listener) => void Promise.race([timeUp, this.disconnected]).then(listener);
    try {
      await call.authenticate();
      call.negotiate();
      return await work();
    } catch (error) {
      if (error instanceof A2AError && (error.code === "UNAUTHENTICATED" || error.headers["www-authenticate"]))
        this.challenge = error;
      return refusalResult(this.challenge ?? call.refuse(error));
    } finally {
      clearTimeout(timer);
    }
  }

  private async send(content: Partial<Message>): Promise<SendMessageResponse> {
    const messageId = this.options.meta[IDEMPOTENCY_KEY] ?? randomUUID();
    if (typeof messageId !== "string" || messageId === "")
      throw invalid(IDEMPOTENCY_KEY, "must be a string, not empty");
    const request = { message: { messageId, role: "ROLE_USER", ...content }, configuration: { historyLength: 0 } };
    return this.invoke("SendMessage", request);
  }

  private async waitForTask(id: string): Promise<Task> {
    const read = () => this.invoke("GetTask", { id, historyLength: 0 });
    const task = await read();
    if (needsCaller(task.status.state)) return task;
    const stream = (await this.invoke("SubscribeToTask", { id }).catch((error) => {
      // The task ended between the two calls.
      if (!(error instanceof A2AError && error.code === "UNSUPPORTED_OPERATION")) throw error;
    })) as EventStream | undefined;
    if (!stream) return read();
    this.call.onLeave(() => stream.close());
    try {
      for (let events = await stream.next(); events; events = await stream.next()) {
        const states = events.flatMap(({ response }) => (response.task ?? response.statusUpdate)?.status.state ?? []);
        if (states.some(needsCaller)) break;
      }
    } finally {
      stream.close();
    }
    return read();
  }

  private async invoke<Name extends OperationName>(name: Name, request: object): Promise<ResponseOf<Name>> {
    const operation = OPERATIONS[name];
    this.call.operation = operation;
    return (await this.call.invoke(operation, request)) as ResponseOf<Name>;
  }
}
