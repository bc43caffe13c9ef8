import { once } from "node:events";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { createEgress } from "../../src/egress/index.js";
import { createAuthority } from "../support/authority.js";
import { loopback } from "../support/loopback.js";

async function reach(listener, { scheme = "http", ...options } = {}) {
  const server = await loopback(listener, scheme);
  const egress = createEgress();
  onTestFinished(() => egress.close());
  return { ...server, egress, ...egress.configured(server.url, options) };
}

const READERS = {
  request: async (to, options?) => String((await to.request(`${to.url}/secret-path`, options)).body),
  fetch: async (to, options?) => (await to.fetch(`${to.url}/secret-path`, options)).text(),
};

describe.each(Object.entries(READERS))("%s", (_name, read) => {
  test("sends the method, headers and body", async () => {
    const to = await reach(async (request, response) =>
      response.end(`${request.method} ${request.headers.a} ${await text(request)}`),
    );
    expect(await read(to, { method: "POST", headers: { a: "1" }, body: "é" })).toBe("POST 1 é");
    expect(await read(to, { method: "PUT", headers: { a: "2" }, body: new Blob(["x", "y"]).stream() })).toBe(
      "PUT 2 xy",
    );
  });

  test.each([301, 302, 303, 307, 308])("does not follow a %i", async (status) => {
    const to = await reach((_, response) => response.writeHead(status, { location: "/elsewhere" }).end());
    await expect(read(to)).rejects.toMatchObject({ code: "REDIRECTED" });
    expect(to.seen.requests).toBe(1);
  });

  test("takes a body of exactly the limit, and refuses more, declared or not", async () => {
    const declared = await reach((_, response) => response.end("12345"));
    const chunked = await reach((_, response) => response.write("123") && response.end("45"));
    for (const to of [declared, chunked]) {
      expect(await read(to, { maxBytes: 5 })).toBe("12345");
      await expect(read(to, { maxBytes: 4 })).rejects.toMatchObject({ code: "TOO_LARGE" });
    }
  });

  test("gives up on silence, before or after the headers", async () => {
    for (const listener of [() => {}, (_, response) => response.write("a")]) {
      await expect(read(await reach(listener, { timeout: 50 }))).rejects.toMatchObject({ code: "TIMED_OUT" });
    }
  });

  test("stops on a signal, with its reason", async () => {
    const controller = new AbortController();
    const to = await reach(() => controller.abort(new Error("Enough")));
    await expect(read(to, { signal: controller.signal })).rejects.toThrow("Enough");
    await expect(read(to, { signal: controller.signal })).rejects.toThrow("Enough");
    expect(to.seen.requests).toBe(1);
  });

  test("reports a cut-off body without the path", async () => {
    const to = await reach((request, response) => response.write("a", () => request.socket.destroy()));
    await expect(read(to)).rejects.toMatchObject({
      code: "UNREACHABLE",
      message: expect.not.stringContaining("secret"),
    });
  });

  test("refuses a header that would split the request", async () => {
    const to = await reach((_, response) => response.end());
    await expect(read(to, { headers: { a: "1\r\nb: 2" } })).rejects.toThrow();
    expect(to.seen.requests).toBe(0);
  });

  test("reads an empty answer", async () => {
    expect(await read(await reach((_, response) => response.writeHead(204).end()))).toBe("");
  });
});

test("a body is read as it comes, and canceling it closes the connection", async () => {
  let closed;
  const to = await reach((_, response) => {
    closed = once(response, "close");
    response.write("first");
  });
  const reader = (await to.fetch(to.url, { timeout: Number.POSITIVE_INFINITY })).body.getReader();
  expect(Buffer.from((await reader.read()).value).toString()).toBe("first");
  await reader.cancel();
  await closed;
});

test("a slow reader holds the sender back, and then gets everything", async () => {
  const [chunk, chunks] = [Buffer.alloc(2 ** 20), 64];
  let sent = 0;
  const to = await reach(async (_, response) => {
    for (; sent < chunks; sent++) if (!response.write(chunk)) await once(response, "drain");
    response.end();
  });
  const { body } = await to.fetch(to.url, { maxBytes: Number.POSITIVE_INFINITY, timeout: 25_000 });
  await sleep(200);
  expect(sent).toBeLessThan(chunks / 2);
  let received = 0;
  for await (const { length } of body) received += length;
  expect(received).toBe(chunks * chunk.length);
});

test.each([70_000, 200_000])("a late reader gets all %i bytes from a server that has since hung up", async (length) => {
  for (const framing of [
    `content-length: ${length}`,
    "connection: close",
    `connection: close\r\ncontent-length: ${length}`,
  ]) {
    const to = await reach(({ socket }) => socket.end(`HTTP/1.1 200 OK\r\n${framing}\r\n\r\n${"x".repeat(length)}`));
    const response = await to.fetch(to.url);
    await sleep(50);
    expect((await response.text()).length).toBe(length);
  }
});

test("a late reader gets all of a chunked body from a server that has since hung up", async () => {
  const to = await reach(({ socket }, response) => {
    response.write("x".repeat(70_000));
    response.end(() => socket.end());
  });
  const response = await to.fetch(to.url);
  await sleep(50);
  expect((await response.text()).length).toBe(70_000);
});

test("a status that no Response can have is an error", async () => {
  const to = await reach((_, response) => response.writeHead(999).end("x"));
  await expect(to.fetch(to.url)).rejects.toMatchObject({ code: "UNREACHABLE" });
});

test("a server's certificate must chain to the configured authority", async () => {
  const { ca, issue } = await createAuthority();
  const server = createServer(await issue({ type: "ip", value: "127.0.0.1" }), (_, response) => response.end("ok"));
  const to = await reach(server, { scheme: "https", tls: { ca } });
  expect(await READERS.request(to)).toBe("ok");
  await expect(to.egress.configured(to.url).request(to.url)).rejects.toMatchObject({ code: "UNREACHABLE" });
});

test("closing fails what is under way and what comes later", async () => {
  const to = await reach(() => void to.egress.close());
  await expect(to.request(to.url)).rejects.toMatchObject({ code: "UNREACHABLE" });
  await expect(to.request(to.url)).rejects.toThrow(/shutting down/);
});
