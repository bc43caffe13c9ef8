/** The files that a guarded agent gives by URL. */
import { describe, expect, test } from "vitest";
import { isInternal } from "../../src/gateway/addresses.js";
import { loopback } from "../support/loopback.js";
import { textOf } from "../support/rest.js";
import { endOf, guarded } from "../support/upstream.js";

describe("a file that the agent serves", () => {
  const PNG = Buffer.from("not really a picture");
  async function serving(keys = {}) {
    const found = await guarded({ peer: { auth: { bearer: "the-gateways-own" } }, ...keys });
    found.upstream.app.get("/a.png", (_, response) => response.type("png").send(PNG));
    found.upstream.app.get("/a.html", (_, response) => response.type("html").send("<p>"));
    const give = (path, mediaType = "image/png") =>
      found.caller.send({
        text: "file",
        data: { url: new URL(path, found.upstream.url), mediaType, filename: "a.png" },
      });
    return { ...found, give };
  }

  test("is fetched with the agent's credential, and served to the owner alone by a link of the gateway's", async () => {
    const { upstream, server, caller, give } = await serving();
    const [part] = (await give("/a.png")).artifacts[0].parts;
    expect(part).toMatchObject({ url: expect.stringContaining(`${server.url}/_legate/files/`), filename: "a.png" });
    expect(upstream.headers.at(-1).authorization).toBe("Bearer the-gateways-own");
    expect(Buffer.from(await (await caller.request("GET", part.url)).arrayBuffer())).toEqual(PNG);
    await expect((await server.as({ agent: "other" })).request("GET", part.url)).rejects.toMatchObject({ status: 404 });
  });

  test.each([
    ["labelled with another type", "/a.png", "text/html", {}, "text/html"],
    ["served with another type", "/a.html", "image/png", {}, "was refused"],
    ["too large", "/a.png", "image/png", { files: { fetchBytes: 8 } }, "files.fetchBytes"],
  ])("fails the task when it is %s", async (_, path, type, keys, words) => {
    const { upstream, give } = await serving(keys);
    const { status, artifacts } = await give(path, type);
    expect([status.state, artifacts, textOf(status.message)]).toEqual([
      "TASK_STATE_FAILED",
      undefined,
      expect.stringContaining(words),
    ]);
    expect(JSON.stringify(status)).not.toContain(new URL(upstream.url).host);
  });

  test("is the agent's own also where that calls itself localhost", async () => {
    const { upstream, server, give } = await serving();
    const { artifacts } = await give(`http://localhost:${new URL(upstream.url).port}/a.png`);
    expect(artifacts[0].parts[0].url).toContain(`${server.url}/_legate/files/`);
  });

  test("cannot be named by a caller, and nor can another internal address", async () => {
    const [listed, other] = [await loopback(() => {}), await loopback(() => {})];
    const { upstream, caller } = await serving({ egress: { allow: [listed.url] } });
    const name = (origin) =>
      caller.send({ parts: [{ text: "reject" }, { url: `${origin}/a`, mediaType: "text/plain" }] });
    for (const origin of [upstream.url, upstream.url.replace("127.0.0.1", "localhost"), other.url])
      expect([endOf(await name(origin)), upstream.requests]).toEqual([["FAILED", "failed_before_effect"], []]);
    await name(listed.url);
    expect(upstream.requests).toHaveLength(1);
  });

  test("at another internal address is fetched without the credential if that is listed, and never shown", async () => {
    const credentials = [];
    const listed = await loopback((request, response) => {
      credentials.push(request.headers.authorization);
      response.end(PNG);
    });
    const other = await loopback((_, response) => response.end());
    const { server, give } = await serving({ egress: { allow: [listed.url] } });
    expect((await give(`${listed.url}/b.png`)).artifacts[0].parts[0].url).toContain(server.url);
    const { status, artifacts } = await give(`${other.url}/b.png`);
    expect([credentials, artifacts, other.seen.requests]).toEqual([[undefined], undefined, 0]);
    expect(textOf(status.message)).toMatch(/^The agent gave a file at an internal address/);
  });

  test.each([
    ["https://cdn.example.com/a", false],
    ["s3://bucket/a", false],
    ["https://desk.example.com:8443/a", true],
    ["https://desk.example.com./a", true],
    ["http://10.1.2.3/a", true],
    ["http://[::1]/a", true],
    ["http://minio:9000/a", true],
    ["https://files.corp.internal/a", true],
    ["file:///tmp/a", true],
    ["/tmp/a", true],
  ])("at %s is internal: %s", (url, expected) => {
    const pin = { url: "https://desk.example.com", origins: [], card: { supportedInterfaces: [] } };
    expect(isInternal({ pin, definition: { origins: [] } }, url)).toBe(expected);
  });
});
