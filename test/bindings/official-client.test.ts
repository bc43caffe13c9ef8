import * as sdk from "@a2a-js/sdk";
import { JsonRpcTransportFactory, RestTransportFactory } from "@a2a-js/sdk/client";
import { GrpcTransportFactory } from "@a2a-js/sdk/client/grpc";
import { TaskNotFoundError } from "@a2a-js/sdk/errors";
import { describe, expect, test } from "vitest";
import { A2AError } from "../../src/protocol/errors.js";
import { OPERATIONS } from "../../src/protocol/operations.js";
import { BINDINGS, EXAMPLES, HEADERS, start } from "../support/bindings.js";

const CODECS = { ...sdk };
const OPTIONS = { serviceParameters: HEADERS };
const METHODS = {
  SendStreamingMessage: "sendMessageStream",
  SubscribeToTask: "resubscribeTask",
  ListTaskPushNotificationConfigs: "listTaskPushNotificationConfig",
};

function connect(server, binding) {
  const card = sdk.AgentCard.fromJSON({});
  if (binding === "JSONRPC") return new JsonRpcTransportFactory().create(`${server.url}/rpc`, card);
  if (binding === "HTTP+JSON") return new RestTransportFactory().create(server.url, card);
  return new GrpcTransportFactory().create(server.grpcAddress, card);
}

describe.each(BINDINGS)("the official client on %s", (binding) => {
  test.each([undefined, "acme"])("makes every call, with the tenant %s", async (tenant) => {
    const server = await start();
    const transport = await connect(server, binding);
    for (const { name, request, response, streaming } of Object.values(OPERATIONS)) {
      const [example, answer] = EXAMPLES[name];
      const json = { ...example, tenant };
      const method = METHODS[name] ?? name[0].toLowerCase() + name.slice(1);
      const result = await transport[method](CODECS[request.name].fromJSON(json), OPTIONS);
      if (streaming) {
        const events = [];
        for await (const event of result) events.push(sdk.StreamResponse.toJSON(event));
        expect(events).toEqual(answer);
      } else if (name === "SendMessage") {
        expect(sdk.Task.toJSON(result)).toEqual(answer.task);
      } else if (answer) {
        expect(CODECS[response.name].toJSON(result)).toEqual(answer);
      }
      expect(server.calls.at(-1)).toEqual({ name, request: json, call: expect.anything() });
    }
  });

  test("knows an error by its type", async () => {
    const GetTask = () => Promise.reject(new A2AError("TASK_NOT_FOUND", "No such task"));
    const transport = await connect(await start({ service: { GetTask } }), binding);
    const request = sdk.GetTaskRequest.fromJSON({ id: "t" });
    await expect(transport.getTask(request, OPTIONS)).rejects.toBeInstanceOf(TaskNotFoundError);
  });
});
