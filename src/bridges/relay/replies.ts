import type { Service } from "../../engine/service.js";
import type { JsonObject, SendMessageResponse } from "../../protocol/types.js";

/** A relay has made its task before the agent answers with a Message. A caller who waited is given that Message. */
export function withReplies(service: Service): Service {
  return { ...service, SendMessage: (request, call) => service.SendMessage(request, call).then(asReply) };
}

function asReply(response: SendMessageResponse): SendMessageResponse {
  const { metadata, status } = response.task ?? {};
  if (!status?.message || !(metadata?.legate as JsonObject | undefined)?.reply) return response;
  const { taskId: _, ...message } = status.message;
  return { message };
}
