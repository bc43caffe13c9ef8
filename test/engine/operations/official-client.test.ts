import * as sdk from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from "@a2a-js/sdk/client";
import { GrpcTransportFactory } from "@a2a-js/sdk/client/grpc";
import { TaskNotCancelableError, TaskNotFoundError } from "@a2a-js/sdk/errors";
import { describe, expect, test } from "vitest";
import { collect, message, textOf } from "../../support/rest.js";
import { host } from "../../support/server.js";
import { asking, echo, reading, replying, resultOf, stateOf, untilAborted } from "../../support/skills.js";
import { ALL_BINDINGS, BINDINGS } from "../../support/wire.js";

const TRANSPORTS = { JSONRPC: JsonRpcTransportFactory, "HTTP+JSON": RestTransportFactory, GRPC: GrpcTransportFactory };
const LARGE = "\0é😀".repeat(500_000);

const skills = {
  echo,
  asking,
  greet: replying((name) => `Hello, ${name}`),
  wait: reading(untilAborted),
  large: reading(() => LARGE),
  tell: reading(async (_, task) => {
    task.progress("Thinking");
    await task.stream("story", async function* () {
      yield* ["Once ", "upon"];
    });
  }),
};

/** The client finds the binding on the card. Its typed objects are read as wire JSON. */
async function connect(binding) {
  const server = await host(skills, ALL_BINDINGS);
  const client = await new ClientFactory({ transports: [new TRANSPORTS[binding]()] }).createFromUrl(server.url);
  const options = { serviceParameters: { authorization: `Bearer ${await server.issuer.token()}` } };
  const request = (content, configuration?) =>
    sdk.SendMessageRequest.fromJSON({ message: message(content), configuration });
  async function* json(stream) {
    for await (const event of stream) yield sdk.StreamResponse.toJSON(event);
  }
  return {
    async send(content, configuration?) {
      const answer = await client.sendMessage(request(content, configuration), options);
      return ("messageId" in answer ? sdk.Message : sdk.Task).toJSON(answer);
    },
    stream: (content) => collect(json(client.sendMessageStream(request(content), options))),
    subscribe: (id) => json(client.resubscribeTask(sdk.SubscribeToTaskRequest.fromJSON({ id }), options)),
    get: async (id) => sdk.Task.toJSON(await client.getTask(sdk.GetTaskRequest.fromJSON({ id }), options)),
    cancel: async (id) => sdk.Task.toJSON(await client.cancelTask(sdk.CancelTaskRequest.fromJSON({ id }), options)),
    list: async (filter) =>
      sdk.ListTasksResponse.toJSON(await client.listTasks(sdk.ListTasksRequest.fromJSON(filter), options)),
  };
}

const summary = (event) =>
  event.artifactUpdate ? textOf(event.artifactUpdate.artifact) : stateOf(event.task ?? event.statusUpdate);

describe.each(BINDINGS)("the official client, from the card, on %s", (binding) => {
  test("sends, gets and lists", async () => {
    const client = await connect(binding);
    const first = await client.send({ skill: "echo", text: "one" });
    const second = await client.send({ skill: "echo", text: "two" });
    expect([stateOf(first), resultOf(first)]).toEqual(["COMPLETED", { text: "one" }]);
    expect(await client.get(first.id)).toEqual(first);
    expect(textOf(await client.send({ skill: "greet", text: "Ada" }))).toBe("Hello, Ada");

    const page = await client.list({ pageSize: 1 });
    expect(page).toMatchObject({ tasks: [{ id: second.id }], totalSize: 2 });
    expect(await client.list({ pageToken: page.nextPageToken })).toMatchObject({ tasks: [{ id: first.id }] });
    await expect(client.get("missing")).rejects.toBeInstanceOf(TaskNotFoundError);
    await expect(client.cancel(first.id)).rejects.toBeInstanceOf(TaskNotCancelableError);
  });

  test("streams, also an artifact larger than it takes in one event", async () => {
    const client = await connect(binding);
    const told = await client.stream({ skill: "tell" });
    expect(told.map(summary)).toEqual(["SUBMITTED", "WORKING", "WORKING", "Once ", "upon", "", "COMPLETED"]);
    const pieces = (await client.stream({ skill: "large" })).filter((event) => event.artifactUpdate);
    expect(pieces.map(summary).join("") === LARGE).toBe(true);
  });

  test("answers a question while it is subscribed", async () => {
    const client = await connect(binding);
    const { id, contextId, status } = await client.send({ skill: "asking" });
    expect([stateOf({ status }), textOf(status.message)]).toEqual(["INPUT_REQUIRED", "Which colour?"]);
    const subscription = client.subscribe(id);
    expect(summary((await subscription.next()).value)).toBe("INPUT_REQUIRED");
    expect(resultOf(await client.send({ taskId: id, contextId, text: "teal" }))).toEqual({ text: "teal" });
    expect((await collect(subscription)).map(summary)).toEqual(["WORKING", "teal", "COMPLETED"]);
  });

  test("cancels, which ends a subscription", async () => {
    const client = await connect(binding);
    const { id } = await client.send({ skill: "wait" }, { returnImmediately: true });
    const subscription = client.subscribe(id);
    await subscription.next();
    expect(stateOf(await client.cancel(id))).toBe("CANCELED");
    expect((await collect(subscription)).map(summary)).toEqual(["CANCELED"]);
  });
});
