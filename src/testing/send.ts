import { randomUUID } from "node:crypto";
import type { Caller } from "../agent/caller.js";
import { Parts } from "../agent/task.js";
import { createSession } from "../gate/identity/index.js";
import type { Session } from "../gate/session.js";
import { readRequest } from "../protocol/read.js";
import type { JsonObject, SendMessageResponse } from "../protocol/types.js";
import type { TestHost } from "./test-host.js";

export interface SendOptions {
  /** The skill's id, sent as `metadata.skillId`. */
  skill?: string;
  /** Random by default. Sending the same id again returns the same task. */
  messageId?: string;
  contextId?: string;
  metadata?: JsonObject;
}

export const createTestSession = (caller: Partial<Caller> & { agent: string }): Session =>
  createSession({ issuer: "legate:test", caller, delegated: Boolean(caller.chain?.length) });

/** Sends a message as a binding would: through JSON, the request limits and the gate. */
export function sendMessage(
  testHost: TestHost,
  session: Session,
  input: unknown,
  { skill, messageId = randomUUID(), ...fields }: SendOptions & { taskId?: string },
): Promise<SendMessageResponse> {
  const parts = input instanceof Parts ? input.parts : [typeof input === "string" ? { text: input } : { data: input }];
  const metadata = skill === undefined ? fields.metadata : { ...fields.metadata, skillId: skill };
  const message = { ...fields, messageId, role: "ROLE_USER", parts, metadata };
  const json = JSON.stringify({ message, configuration: { returnImmediately: true } });
  return testHost.use(async ({ service, endpoint }) =>
    service.SendMessage(readRequest("SendMessage", JSON.parse(json), endpoint.limits), {
      session,
      extensions: [],
    }),
  );
}
