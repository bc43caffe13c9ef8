/** What crosses from one server to another, on each binding. */
import { skill } from "legate";
import { describe, expect, test, vi } from "vitest";
import { verifyCard } from "../../src/keys/card-signature.js";
import { start, streamOf } from "../support/bindings.js";
import { loopback } from "../support/loopback.js";
import { at, cardFor, chunk, open, status, task } from "../support/mock-agent.js";
import { textOf } from "../support/rest.js";
import { host, latch } from "../support/server.js";
import { reading, stateOf, untilAborted } from "../support/skills.js";
import { POSTGRES } from "../support/stores.js";
import { NO_AGENTS } from "../support/upstream.js";
import { ALL_BINDINGS, BINDINGS, wireCaller } from "../support/wire.js";

const published = async (url, name) => (await fetch(`${url}/.well-known/${name}`)).json();
const addressOf = ({ url, grpcAddress }, binding) =>
  at({ JSONRPC: `${url}/rpc`, GRPC: grpcAddress }[binding] ?? url, binding);

describe.each(BINDINGS)("on %s", (binding) => {
  test.skipIf(!POSTGRES)("a task that runs on one node is followed and canceled on another", async () => {
    const started = latch<AbortSignal>();
    const skills = { work: reading((_, task) => started.open(task.signal) ?? untilAborted(_, task)) };
    const keys = { cluster: { poll: "60s" }, ...ALL_BINDINGS };
    const first = await host(skills, { kind: "postgres", ...keys });
    const { store, secret } = first.config;
    const second = await host(skills, { store, secret, issuer: first.issuer, ...keys });
    const { id } = await (await first.as()).start();
    const signal = await started;

    const client = await open(second.url, { token: await first.issuer.token(), bindings: [binding] });
    const watching = client.watch(id);
    expect(stateOf((await watching[Symbol.asyncIterator]().next()).value.task)).toBe("WORKING");
    await (await wireCaller(second, binding)).cancel(id);
    expect((await watching.result()).state).toBe("TASK_STATE_CANCELED");
    await vi.waitFor(() => expect(signal.aborted).toBe(true), 10_000);
  });

  test("a stream that ends while its task works is taken up again", async () => {
    const streaming = (...responses) => vi.fn(async () => streamOf([responses.map((response) => ({ response }))]));
    const service = {
      SendStreamingMessage: streaming({ task: task("WORKING") }),
      SubscribeToTask: streaming({ task: task("WORKING") }, chunk("late"), status("COMPLETED")),
      // The client cannot know what the gap between the streams held, so it reads the stored task too.
      GetTask: async () => ({ ...task("COMPLETED"), artifacts: [chunk("late").artifactUpdate.artifact] }),
    };
    const server = await start({ service });
    const client = await open({
      card: cardFor("", { supportedInterfaces: [addressOf(server, binding)] }),
      token: "good",
    });
    expect(await client.stream("hi").result()).toMatchObject({ state: "TASK_STATE_COMPLETED", text: "late" });
    expect(service.SendStreamingMessage).toHaveBeenCalledOnce();
  });

  test("a gateway passes on each event before the agent's stream ends", async () => {
    const seen = latch();
    const tell = reading((_, task) =>
      task.stream("story", async function* () {
        yield "one ";
        yield await seen.then(() => "two");
      }),
    );
    const inner = await host({ tell }, ALL_BINDINGS);
    const supportedInterfaces = [addressOf(inner, binding)];
    const card = await loopback((_, response) => response.end(JSON.stringify(cardFor("", { supportedInterfaces }))));
    const auth = { bearer: await inner.issuer.token() };
    const peers = { desk: { url: card.url, origins: [inner.url], effect: "read", unsigned: true, auth } };
    const gateway = await host(NO_AGENTS, { peers, gateway: { desk: {} }, ...ALL_BINDINGS });
    const client = await open(gateway.url, { token: await gateway.issuer.token(), bindings: [binding] });
    const stream = client.stream("hi");
    for await (const { artifactUpdate } of stream) if (artifactUpdate) seen.open();
    expect(textOf(stream.task.artifacts[0])).toBe("one two");
  });
});

test("a gateway's card is built from publicUrl, and has its signature alone and no credential", async () => {
  const inner = await host({ echo: skill({ description: "Echo", effect: "read", run: (text) => text }) });
  const [keys, bearer] = [await published(inner.url, "jwks.json"), await inner.issuer.token()];
  const publicUrl = "https://edge.example.com/desk";
  const peers = { desk: { url: inner.url, effect: "read", keys, auth: { bearer } } };
  const { url } = await host(NO_AGENTS, { publicUrl, peers, gateway: { desk: {} } });
  const card = await published(url, "agent-card.json");
  expect(card.supportedInterfaces.map(({ url }) => url)).toEqual([`${publicUrl}/rpc`, publicUrl]);
  for (const hidden of ["127.0.0.1", bearer]) expect(JSON.stringify(card)).not.toContain(hidden);
  const own = await published(url, "jwks.json");
  for (const signature of card.signatures) await verifyCard({ ...card, signatures: [signature] }, own);
  await expect(verifyCard(card, keys)).rejects.toThrow(/no trusted key/);
});
