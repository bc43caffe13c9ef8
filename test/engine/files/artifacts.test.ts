import { createReadStream, openAsBlob, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { parts, skill } from "legate";
import sql from "sql-template-tag";
import { describe, expect, test, vi } from "vitest";
import { sweepFiles } from "../../../src/store/files.js";
import {
  beside,
  CONTENT,
  chunked,
  defaultFolder,
  digest,
  downloaded,
  filesUnder,
  follow,
  MiB,
  partOf,
  reading,
  saidBy,
} from "../../support/files.js";
import { loopback, scratchFolder } from "../../support/loopback.js";
import { spawnServer } from "../../support/process.js";
import { collect } from "../../support/rest.js";
import { host, latch } from "../../support/server.js";
import { POSTGRES, STORES } from "../../support/stores.js";

const SAME = digest(CONTENT);

test("every form of a large file becomes a link to the same bytes", async () => {
  const path = join(scratchFolder(), "content");
  writeFileSync(path, CONTENT);
  const forms = {
    web: () => new Blob([CONTENT]).stream(),
    node: () => createReadStream(path),
    iterable: () => chunked(CONTENT),
    async *reusingItsBuffer() {
      const shared = Buffer.alloc(1000);
      for (let at = 0; at < CONTENT.length; at += 1000) yield shared.subarray(0, CONTENT.copy(shared, 0, at));
    },
    bytes: () => CONTENT,
    arrayBuffer: () => new Uint8Array(CONTENT).buffer,
    onDisk: () => openAsBlob(path),
    raw: () => parts({ raw: CONTENT.toString("base64") }),
  };
  const server = await host({
    give: reading(async (form, task) => {
      await task.artifact("made", await forms[form](), { filename: "a.bin" });
      return forms[form]();
    }),
  });
  const caller = await server.as();
  for (const form of Object.keys(forms)) {
    const task = await caller.send(form);
    for (const name of ["made", "result"]) expect(await downloaded(caller, partOf(task, name).url), form).toBe(SAME);
  }
});

test("a file of 1 MiB stays in its part, and one byte more is stored", async () => {
  const of = (size) => CONTENT.subarray(0, Number(size));
  const server = await host({
    stream: reading((size) => chunked(of(size))),
    file: reading((size) => new File([of(size)], "a.pdf", { type: "application/pdf" })),
  });
  const caller = await server.as();
  for (const skill of ["stream", "file"])
    for (const size of [0, MiB])
      expect(partOf(await caller.send({ skill, text: `${size}` })).raw === of(size).toString("base64")).toBe(true);
  expect(filesUnder(defaultFolder(server))).toEqual([]);
  expect(partOf(await caller.send({ skill: "file", text: `${MiB + 1}` }))).toEqual({
    url: expect.stringContaining(`${server.url}/_legate/files/`),
    filename: "a.pdf",
    mediaType: "application/pdf",
    metadata: { legate: { size: MiB + 1, expiresAt: expect.any(String) } },
  });
});

describe.each(STORES)("on %s", (kind) => {
  test("every view has a link that works, also after a restart", async () => {
    const server = await host(
      {
        give: reading(async (_, task) => {
          await task.artifact("result", CONTENT);
          await task.ask("more", "More?");
        }),
        recall: reading(async (_, task) => (await task.conversation.history()).at(-1).parts[0]),
      },
      { kind },
    );
    const caller = await server.as();
    const sent = await caller.send({ skill: "give" });
    const live = await collect(caller.stream({ skill: "give" }));
    await server.restart();
    const { id, contextId } = sent;
    const subscription = await caller.subscribe(id);
    const opening = (await subscription.next()).value;
    await subscription.return();
    const canceled = await caller.cancel(id);
    const resumed = await collect(caller.subscribe(id, 1));
    const views = [
      ...[sent, opening.task, canceled, await caller.get(id)].map((task) => partOf(task)),
      ...(await caller.list("?includeArtifacts=true")).tasks.map((task) => partOf(task)),
      ...[live, resumed].map((events) => events.find((event) => event.artifactUpdate).artifactUpdate.artifact.parts[0]),
      partOf(await caller.send({ skill: "recall", contextId })).data,
    ];
    for (const part of views) {
      expect(Object.keys(part).sort()).toEqual(["mediaType", "metadata", "url"]);
      expect(await downloaded(caller, part.url)).toBe(SAME);
    }
  });

  test("a replay stores nothing twice, and closes the stream that it skips", async () => {
    const streams = [];
    const give = reading(async (_, task) => {
      streams.push(Readable.from(chunked(CONTENT)));
      await task.artifact("result", streams.at(-1));
      await task.ask("more", "More?");
    });
    const server = await host({ give }, { kind });
    const caller = await server.as();
    const first = await caller.send();
    await server.restart();
    const last = await caller.send({ taskId: first.id });
    expect(streams.map((stream) => [stream.readableDidRead, stream.destroyed])).toEqual([
      [true, true],
      [false, true],
    ]);
    expect(new URL(partOf(last).url).pathname).toBe(new URL(partOf(first).url).pathname);
  });

  test("the last call for a name wins, and the files that it replaced are removed", async () => {
    const give = reading((_, task) => {
      task.artifact("text", chunked(CONTENT));
      task.artifact("text", "small");
      task.artifact("file", chunked(Buffer.alloc(4 * MiB)));
      task.artifact("file", CONTENT);
    });
    const server = await host({ give }, { kind });
    const caller = await server.as();
    const task = await caller.send();
    const { blobs, deployment } = await beside(server.config);
    expect(await sweepFiles(deployment, blobs)).toBe(2);
    expect(partOf(task, "text")).toEqual({ text: "small" });
    expect(await downloaded(caller, partOf(task, "file").url)).toBe(SAME);
  });
});

test.skipIf(!POSTGRES)("on PostgreSQL any node serves a file that another stored", async () => {
  const skills = { give: reading(() => CONTENT) };
  const one = await host(skills, { kind: "postgres" });
  const other = await host(skills, { store: one.config.store, secret: one.config.secret, issuer: one.issuer });
  const { url } = partOf(await (await one.as()).send());
  await one.close();
  expect(await downloaded(await other.as(), url)).toBe(SAME);
});

test("a handler's own url part is never taken for a stored file", async () => {
  const server = await host({
    give: reading(() => CONTENT),
    copy: reading(async (id, task) => {
      await task.artifact("real", CONTENT);
      return parts({ url: "https://example.com/a", file: { id, size: CONTENT.length } });
    }),
  });
  const caller = await server.as();
  const text = new URL(partOf(await caller.send({ skill: "give" })).url).pathname.split("/").at(-1);
  expect(partOf(await caller.send({ skill: "copy", text }))).toEqual({ url: "https://example.com/a" });
});

test("files have a limit of their own, for the whole task", async () => {
  const give = reading(async (count, task) => {
    for (let at = 0; at < Number(count); at++) await task.artifact(`${at}`, chunked(CONTENT)).catch(() => {});
  });
  const server = await host({ give }, { limits: { outputBytes: "64KiB" }, files: { maxBytes: "5MiB" } });
  const caller = await server.as();
  expect((await caller.send("2")).status.state).toBe("TASK_STATE_COMPLETED");
  expect(saidBy(await caller.send("3"))).toContain("over the limit of 5242880 bytes (files.maxBytes)");
  await vi.waitFor(() => expect(filesUnder(defaultFolder(server))).toHaveLength(4), 5000);
});

test("stored files count towards the quota of stored bytes", async () => {
  const server = await host({ give: reading(() => CONTENT) }, { quotas: { caller: { storedBytes: "2MiB" } } });
  const caller = await server.as();
  await caller.send();
  await server.restart();
  await expect(caller.send()).rejects.toMatchObject({ status: 429 });
});

test("a stream that fails fails the task, awaited or not, and leaves no file", async () => {
  async function* broken() {
    yield CONTENT;
    throw new Error("the source broke");
  }
  const server = await host({
    awaited: reading((_, task) => task.artifact("a", broken())),
    forgotten: reading((_, task) => void task.artifact("a", broken())),
    returned: skill({ description: "Writes", effect: "write", run: broken }),
    missing: reading((_, task) => task.artifact("a", createReadStream(join(scratchFolder(), "none")))),
    text: reading(() => Readable.from(["text"])),
  });
  const caller = await server.as();
  for (const skill of ["awaited", "forgotten", "missing", "text"])
    expect((await caller.send({ skill })).metadata.legate.outcome, skill).toBe("failed_before_effect");
  expect((await caller.send({ skill: "returned" })).metadata.legate.outcome).toBe("failed_after_effect");
  expect(server.logs.join()).toContain("must yield bytes");
  await vi.waitFor(() => expect(filesUnder(defaultFolder(server))).toEqual([]), 5000);
});

test("a cancel closes a stream that has stalled, and removes what was written", async () => {
  const closed = latch();
  const stalled = new ReadableStream({ start: (queue) => queue.enqueue(CONTENT), cancel: () => closed.open() });
  const server = await host({ give: reading((_, task) => task.artifact("a", stalled)) });
  const caller = await server.as();
  const { id } = await caller.start();
  await vi.waitFor(() => expect(filesUnder(defaultFolder(server))).toHaveLength(1), 5000);
  expect((await caller.cancel(id)).artifacts).toBeUndefined();
  await closed;
  await vi.waitFor(() => expect(filesUnder(defaultFolder(server))).toEqual([]), 5000);
});

test("a file that a stopping server cut off is written again by the next", async () => {
  const begun = latch();
  let runs = 0;
  async function* content() {
    yield CONTENT.subarray(0, 2 * MiB);
    begun.open();
    if (++runs === 1) await latch();
    yield CONTENT.subarray(2 * MiB);
  }
  const server = await host({ give: reading(content) });
  const caller = await server.as();
  const { id } = await caller.start();
  await begun;
  await server.restart();
  const { url } = partOf(await caller.until(id, "COMPLETED"));
  expect(await downloaded(caller, url)).toBe(SAME);
  expect((await follow(caller, url, { method: "HEAD" })).headers.get("content-length")).toBe(`${CONTENT.length}`);
});

test("what a killed process had written is swept, and its task gives the whole file", async () => {
  const server = await spawnServer(new URL("agents/large.ts", import.meta.url));
  const caller = await server.as();
  const { id } = await caller.start({ skill: "make", text: `${64 * MiB}` });
  const folder = defaultFolder(server);
  await vi.waitFor(() => expect(filesUnder(folder)).toHaveLength(1), { timeout: 10_000, interval: 1 });
  await server.restart();
  const task = await caller.until(id, "COMPLETED");

  const { blobs, deployment } = await beside(server.config);
  await deployment.commits.commit([{ query: sql`UPDATE files SET held_until = 0` }]);
  await sweepFiles(deployment, blobs);
  expect(filesUnder(folder)).toHaveLength(1);
  expect(await downloaded(caller, partOf(task, "file").url)).toBe(partOf(task).text);
});

test("an outage of S3 puts off a task that can run again", async () => {
  let failures = 4;
  const { url } = await loopback((request, response) => {
    request.resume().on("end", () => response.writeHead(request.method === "PUT" && failures-- > 0 ? 503 : 200).end());
  });
  const run = vi.fn(() => CONTENT);
  const s3 = { url: `${url}/bucket`, accessKeyId: "id", secretAccessKey: "secret" };
  const caller = await (await host({ give: reading(run) }, { files: { s3 } })).as();
  expect((await caller.send()).status.state).toBe("TASK_STATE_COMPLETED");
  expect(run).toHaveBeenCalledTimes(2);
});

test("a webhook delivery has a link that works", async () => {
  const delivered = latch();
  const { url } = await loopback(async (request, response) => {
    const { artifactUpdate } = await json(request);
    if (artifactUpdate) delivered.open(artifactUpdate.artifact.parts[0]);
    response.end();
  });
  const caller = await (await host({ give: reading(() => CONTENT) }, { egress: { allow: [url] } })).as();
  await caller.send({}, { configuration: { taskPushNotificationConfig: { url } } });
  expect(await downloaded(caller, (await delivered).url)).toBe(SAME);
});
