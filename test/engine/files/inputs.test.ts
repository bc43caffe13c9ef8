import { buffer } from "node:stream/consumers";
import { skill } from "legate";
import { describe, expect, test, vi } from "vitest";
import { CONTENT, defaultFolder, digest, filesUnder, partOf, reading, saidBy } from "../../support/files.js";
import { loopback } from "../../support/loopback.js";
import { host } from "../../support/server.js";
import { STORES } from "../../support/stores.js";

const PDF = { inputModes: ["application/pdf", "text/plain"] };
const naming = (url, more = {}) => ({ parts: [{ url, mediaType: "application/pdf", filename: "a.pdf" }], ...more });
const hashing = async (_, { files: [file] }) => digest(await file.bytes());

const ANSWERS = {
  "/a.pdf": (response) => response.writeHead(200, { "content-type": "application/PDF; a=b" }).end(CONTENT),
  "/untyped": (response) => response.writeHead(200, { "content-type": "binary/octet-stream" }).end(CONTENT),
  "/page": (response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>Sign in</p>"),
  "/gone": (response) => response.writeHead(404).end(),
  "/moved": (response) => response.writeHead(302, { location: "/a.pdf" }).end(),
  "/packed": (response) => response.writeHead(200, { "content-encoding": "gzip" }).end("a"),
  "/large": (response) => response.write(CONTENT, () => response.end(CONTENT)),
  "/over": (response) => response.write(CONTENT, () => response.end("x")),
  "/cut": (response) => response.write(CONTENT, () => response.destroy()),
};
const origin = () => loopback((request, response) => ANSWERS[request.url](response));

test("a url is fetched only when it is read, and once however often that is", async () => {
  const { url, seen } = await origin();
  const server = await host(
    {
      glance: reading((_, { files: [file] }) => [file.filename, file.mediaType, typeof file.stream()], PDF),
      read: reading(async (_, task) => {
        const reads = [task.files[0].bytes(), buffer(task.files[0].stream())];
        return (await Promise.all(reads)).map(digest);
      }, PDF),
    },
    { egress: { allow: [url] } },
  );
  const caller = await server.as();
  const glanced = await caller.send(naming(`${url}/a.pdf`, { skill: "glance" }));
  expect([partOf(glanced).data, seen.requests]).toEqual([["a.pdf", "application/pdf", "object"], 0]);
  for (const path of ["/a.pdf", "/untyped"])
    expect(partOf(await caller.send(naming(url + path, { skill: "read" }))).data).toEqual(
      [CONTENT, CONTENT].map(digest),
    );
  expect(seen.requests).toBe(2);
});

describe.each(STORES)("on %s", (kind) => {
  test.each(["", "first"])("a replay sees the same bytes (%j), whatever the url gives by then", async (first) => {
    const versions = [first, "second"];
    const { url, seen } = await loopback((_, response) => response.end(versions.shift()));
    const read = reading(async (_, task) => {
      const text = Buffer.from(await task.files[0].bytes()).toString();
      await task.ask("sure", "Sure?");
      return { text };
    }, PDF);
    const server = await host({ read }, { kind, egress: { allow: [url] } });
    const caller = await server.as();
    const { id } = await caller.send(naming(url));
    await server.restart();
    expect([partOf(await caller.send({ taskId: id })).data, seen.requests]).toEqual([{ text: first }, 1]);
  });
});

test("a file that cannot be taken fails the task with the reason, and nothing of it is kept", async () => {
  const { url } = await origin();
  const unlisted = await origin();
  const server = await host(
    { read: reading(hashing, PDF) },
    { egress: { allow: [url] }, files: { fetchBytes: "3MiB" } },
  );
  const caller = await server.as();
  for (const [address, reason] of [
    [`${url}/page`, 'It is "text/html", and this skill takes application/pdf'],
    [`${url}/gone`, "answered 404"],
    [`${url}/moved`, "redirect"],
    [`${url}/packed`, "Content-Encoding"],
    [`${url}/large`, "more than 3145728 bytes (files.fetchBytes)"],
    [`${url}/cut`, "failed"],
    [`${unlisted.url}/a.pdf`, "egress.allow"],
    ["a.pdf", "absolute https URL"],
  ]) {
    const said = saidBy(await caller.send(naming(address)));
    expect(said).toContain("message.parts[0].url was not read");
    expect(said).toContain(reason);
  }
  expect(unlisted.seen.requests).toBe(0);
  await vi.waitFor(() => expect(filesUnder(defaultFolder(server))).toEqual([]), 5000);
});

test("a reply reads a url too, and tells its caller why it could not", async () => {
  const { url } = await origin();
  const read = skill({ description: "Replies", effect: "read", reply: hashing, ...PDF });
  const caller = await (await host({ read }, { egress: { allow: [url] }, files: { fetchBytes: CONTENT.length } })).as();
  expect((await caller.send(naming(`${url}/a.pdf`))).parts).toEqual([{ text: digest(CONTENT) }]);
  await expect(caller.send(naming(`${url}/over`))).rejects.toThrow("files.fetchBytes");
  await expect(caller.send(naming(`${url}/gone`))).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining("404"),
  });
});
