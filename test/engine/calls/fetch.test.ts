import { setTimeout as sleep } from "node:timers/promises";
import sql from "sql-template-tag";
import { describe, expect, test, vi } from "vitest";
import { rowsOf, staged, writing } from "../../support/effects.js";
import { host, latch } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { askLast, world } from "../replay/support.js";
import { api } from "./support.js";

/** Runs `code` in a task that is replayed after each call and after a last question. Every run must see the same. */
async function replayed(code, options = {}) {
  const seen = [];
  const fetching = writing(async (_, task) => {
    seen.push(await code(task));
    await askLast(task);
  });
  const task = await (await staged(fetching, { replay: false, ...options })).send();
  expect([task.statusText, task.error]).toEqual(["And now?", undefined]);
  expect((await task.answer("end")).outcome).toBe("completed");
  expect(seen.at(-1)).toEqual(seen[0]);
  expect(seen.length).toBeGreaterThan(1);
  return seen[0];
}

describe.each(STORES)("task.fetch on %s", (kind) => {
  test("sends each request once, in any of its forms, and counts equal ones", async () => {
    const { url, bodies } = await api((response, body, count) =>
      response.end(`${count} ${body.length > 20 ? "form" : body}`),
    );
    const texts = await replayed(
      async ({ fetch }) => {
        const form = new FormData();
        form.set("a", "b");
        const requests = [
          [url],
          [new URL(url)],
          [new Request(url, { method: "POST", body: "request" })],
          [url, { method: "POST", body: new Blob(["stream"]).stream(), duplex: "half" }],
          [url, { method: "POST", body: form }],
        ];
        const texts = [];
        for (const request of requests) texts.push(await (await fetch(...request)).text());
        return texts;
      },
      { kind, replay: true },
    );
    expect([texts, bodies.length]).toEqual([["0 ", "1 ", "2 request", "3 stream", "4 form"], 5]);
  });
});

test("stores bytes and headers, but no cookie and nothing of the request", async () => {
  const { url } = await api((response) =>
    response.writeHead(201, { "set-cookie": "session=private", "x-id": "7" }).end(Buffer.from([255, 0])),
  );
  const fetching = writing(async (_, task) => {
    const response = await task.fetch(`${url}?private`, {
      method: "POST",
      body: "private",
      headers: { authorization: "private" },
    });
    await askLast(task);
    return [response.status, response.headers.get("x-id"), [...new Uint8Array(await response.arrayBuffer())]];
  });
  const server = await host({ fetching });
  const caller = await server.as();
  const { id } = await caller.send();
  await server.restart();
  expect((await caller.send({ taskId: id })).artifacts[0].parts[0].data).toEqual([201, "7", [255, 0]]);
  await server.close();
  const journal = JSON.stringify(await rowsOf(server, sql`SELECT * FROM journal`));
  expect([journal.includes("x-id"), journal.includes("private")]).toEqual([true, false]);
});

test("streams on the first run, and begins no effect until the response is stored", async () => {
  const [read, { done, act }] = [latch(), world()];
  const { url } = await api(async (response) => {
    response.write("first");
    await read;
    await sleep(50);
    done.push("ended");
    response.end();
  });
  await replayed(async (task) => {
    const { value } = await (await task.fetch(url)).body.getReader().read();
    read.open();
    await task.effect("act", act(Buffer.from(value).toString()));
  });
  expect(done).toEqual(["ended", "first"]);
});

test("a failed connection, a body that is cut off and an abort fail the same way on every run", async () => {
  const { url, bodies } = await api((response, body) => {
    if (body === "reset") response.destroy();
    else response.write("half", () => body === "cut" && response.destroy());
  });
  const failures = await replayed(async ({ fetch }) => {
    const read = async (body) => {
      const aborter = new AbortController();
      let text = "";
      try {
        for await (const chunk of (await fetch(url, { method: "POST", body, signal: aborter.signal })).body) {
          text += Buffer.from(chunk);
          if (body === "abort") aborter.abort();
        }
      } catch (error) {
        return [text, error.name, error instanceof TypeError];
      }
    };
    return [await read("reset"), (await read("cut")).slice(1), await read("abort")];
  });
  expect(failures).toEqual([
    ["", "TypeError", true],
    ["TypeError", true],
    ["half", "AbortError", false],
  ]);
  expect(bodies).toHaveLength(3);
});

test("a response that a shutdown cuts off is requested again", async () => {
  const { url, bodies } = await api((response, _, count) =>
    count === 0 ? response.write("half") : response.end("whole"),
  );
  const responded = latch();
  const fetching = writing(async (_, task) => {
    const response = await task.fetch(url);
    responded.open();
    return response.text();
  });
  const server = await host({ fetching }, { deadlines: { drain: 50 } });
  const caller = await server.as();
  const { id } = await caller.start();
  await responded;
  await server.restart();
  await vi.waitFor(async () => expect((await caller.get(id)).artifacts[0].parts[0].text).toBe("whole"), 10_000);
  expect(bodies).toHaveLength(2);
});

test("a retry loop replays its refusals without waiting again", async () => {
  const { url, bodies } = await api((response, _, count) =>
    response.writeHead(count < 2 ? 429 : 200, { "retry-after-ms": "20" }).end("ok"),
  );
  const waits = [];
  const text = await replayed(async ({ fetch }) => {
    for (;;) {
      const response = await fetch(url);
      if (response.ok) return response.text();
      await response.body.cancel();
      await sleep(waits[waits.push(Number(response.headers.get("retry-after-ms"))) - 1]);
    }
  });
  expect([text, bodies.length, waits]).toEqual(["ok", 3, [20, 20, 1, 1]]);
});

test("a stream sends its text once, whether the request is inside it or before it", async () => {
  const { url, bodies } = await api((response) => response.write("one ", () => response.end("two")));
  const fetching = writing(async (_, task) => {
    const words = async () => (await task.fetch(url)).body.pipeThrough(new TextDecoderStream());
    await task.stream("inside", words);
    await task.stream("before", await words());
    await askLast(task);
  });
  const task = await (await (await staged(fetching, { replay: true })).send()).answer("end");
  expect([task.text, bodies.length]).toEqual(["one two\none two", 2]);
});

test("a task does not park for one item's question while another's SDK pauses before a retry", async () => {
  const { url, bodies } = await api((response, _, count) => response.writeHead(count === 0 ? 503 : 200).end());
  const fetching = writing((_, task) =>
    task.map("items", ["ask", "fetch"], async (item) => {
      while (item === "fetch" && !(await task.fetch(url)).ok) await sleep(100);
      return item === "ask" ? askLast(task) : "fetched";
    }),
  );
  const task = await (await staged(fetching)).send();
  expect([task.statusText, bodies.length]).toEqual(["And now?", 2]);
  expect((await task.answer("asked")).data).toEqual(["asked", "fetched"]);
});

test("the timeline shows requests, retries and spending, and a response's body only as a payload", async () => {
  const { url } = await api((response, _, count) => response.writeHead(count === 1 ? 200 : 500).end("payload"));
  const working = writing(async (_, task) => {
    await task.step("load", async () => (await task.fetch(url)).ok || Promise.reject(new Error("No")), {
      retry: { backoff: 1 },
    });
    await (await task.fetch(url)).text();
    await task.spend({ tokens: 12, cents: 0.5 });
  });
  const server = await host({ working });
  const { id } = await (await server.as()).send();
  const { call } = await server.as({ agent: "operator", scopes: ["legate.view"] });
  const { timeline } = await call("GET", `/_legate/tasks/${id}`);
  expect(timeline.filter(({ kind }) => kind === "call").map(({ call, name, failed }) => [call, name, failed])).toEqual([
    ["backoff", expect.stringMatching(/^load, try 2 at /), false],
    ["step", "load", false],
    ["fetch", "HTTP 500", true],
    ["spend", "12 tokens, 0.5 cents", false],
  ]);
  expect(JSON.stringify(timeline)).not.toContain("payload");
});

test("requests that lose a race are aborted, so a body that never ends delays nothing", async () => {
  const { url, bodies } = await api((response, body) => body === "open" && response.write("half"));
  const winner = await replayed(async (task) => {
    const arrived = latch();
    const read = async (body) => {
      const response = await task.fetch(url, { method: "POST", body });
      arrived.open();
      return response.text();
    };
    const { winner } = await task.race("outer", {
      read: () => task.race("inner", { both: () => task.map("bodies", ["silent", "open"], read) }),
      impatient: () => arrived.then(() => vi.waitFor(() => expect(bodies).toHaveLength(2))),
    });
    return task.step("after", () => winner);
  });
  expect([winner, bodies.length]).toEqual(["impatient", 2]);
});
