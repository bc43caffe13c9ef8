import { rmSync, truncateSync } from "node:fs";
import { parse } from "content-disposition";
import { expect, test } from "vitest";
import {
  CONTENT,
  defaultFolder,
  digest,
  downloaded,
  filesUnder,
  follow,
  MiB,
  partOf,
  reading,
} from "../../support/files.js";
import { restCaller } from "../../support/rest.js";
import { host, movableClock } from "../../support/server.js";

const SIZE = CONTENT.length;
const READER = { sub: "ann", scope: "reports" };

async function served(keys = {}) {
  const give = reading((text, task) => task.artifact("result", CONTENT, JSON.parse(text)), { scopes: ["reports"] });
  const server = await host({ give }, keys);
  const caller = await server.as(READER);
  const task = await caller.send("{}");
  return { server, caller, task, url: partOf(task).url };
}

test("a link gives nothing to anyone but the task's owner, with the skill's scopes", async () => {
  const { server, caller, url } = await served();
  const refusal = (who, link = url) => follow(who, link).catch(({ status, message }) => ({ status, message }));
  const missing = { status: 404, message: "There is no such file for this caller" };
  expect(await refusal(restCaller(() => server.url, undefined))).toMatchObject({ status: 401 });
  expect(await refusal(await server.as({ ...READER, sub: "bob" }))).toEqual(missing);
  expect(await refusal(await server.as({ sub: "ann" }))).toMatchObject({ status: 403 });
  const other = partOf(await caller.send("{}")).url;
  const [path, query] = url.split("?");
  for (const link of [path, `${other.split("?")[0]}?${query}`, url.replace("link=", "link=9"), `${path}%00?${query}`])
    expect(await refusal(caller, link), link).toEqual(missing);
  expect(await downloaded(caller, url)).toBe(digest(CONTENT));
});

test("policy is asked at each download", async () => {
  const rules = [{ name: "no-reading", when: 'action == "a2a.task.get"', verdict: "deny" }];
  const { caller, url } = await served({ policy: { rules } });
  await expect(follow(caller, url)).rejects.toMatchObject({ status: 403 });
});

test("a link expires, and getting the task gives a fresh one", async () => {
  const clock = movableClock();
  const { caller, task, url } = await served({ seams: { clock }, files: { linkLifetime: "1m" } });
  clock.advance(61_000);
  await expect(follow(caller, url)).rejects.toMatchObject({ status: 403, message: expect.stringContaining("expired") });
  expect(await downloaded(caller, partOf(await caller.get(task.id)).url)).toBe(digest(CONTENT));
});

test("ranges and HEAD follow RFC 9110", async () => {
  const { caller, url } = await served();
  const get = (headers) => fetch(url, { headers: { authorization: `Bearer ${caller.token}`, ...headers } });
  const head = await follow(caller, url, { method: "HEAD" });
  expect(Object.fromEntries(head.headers)).toMatchObject({ "content-length": `${SIZE}`, "accept-ranges": "bytes" });
  for (const [headers, start, end] of [
    [{ range: "bytes=0-0" }, 0, 1],
    [{ range: `bytes=${MiB - 5}-${MiB + 5}`, "if-range": head.headers.get("etag") }, MiB - 5, MiB + 6],
    [{ range: `bytes=${MiB}-` }, MiB, SIZE],
    [{ range: `bytes=5-${2 * SIZE}` }, 5, SIZE],
    [{ range: "bytes=-10" }, SIZE - 10, SIZE],
    [{ range: `bytes=-${2 * SIZE}` }, 0, SIZE],
  ]) {
    const response = await get(headers);
    expect([response.status, response.headers.get("content-range")]).toEqual([
      206,
      `bytes ${start}-${end - 1}/${SIZE}`,
    ]);
    expect(digest(Buffer.from(await response.arrayBuffer()))).toBe(digest(CONTENT.subarray(start, end)));
  }
  for (const headers of [
    { range: "bytes=0-1,5-6" },
    { range: "pages=1-2" },
    { range: "bytes=0-1", "if-range": '"a"' },
  ]) {
    const response = await get(headers);
    expect([response.status, (await response.arrayBuffer()).byteLength]).toEqual([200, SIZE]);
  }
  const outside = await get({ range: `bytes=${SIZE}-` });
  expect([outside.status, outside.headers.get("content-range")]).toEqual([416, `bytes */${SIZE}`]);
});

test("a download is an attachment with a safe name and type", async () => {
  const { caller } = await served();
  const headersFor = async (labels) =>
    (await follow(caller, partOf(await caller.send(JSON.stringify(labels))).url, { method: "HEAD" })).headers;
  for (const [filename, safe] of [
    ["Résumé 報告.pdf", "Résumé 報告.pdf"],
    ["../../.profile", "profile"],
    ["C:\\reports\\a.txt", "a.txt"],
    ['a"\r\nb: c\u202e\ud800.txt', "a___b_ c__.txt"],
    [`${"a".repeat(5000)}.csv`, `${"a".repeat(59)}.csv`],
    ["..", "file"],
    [undefined, "file"],
  ]) {
    const disposition = parse((await headersFor({ filename })).get("content-disposition"));
    expect([disposition.type, disposition.parameters.filename]).toEqual(["attachment", safe]);
  }
  expect(Object.fromEntries(await headersFor({ mediaType: "text/html; charset=utf-8" }))).toMatchObject({
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": expect.stringContaining("sandbox"),
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
  });
  expect((await headersFor({ mediaType: "text/html\r\na: b" })).get("content-type")).toBe("application/octet-stream");
});

test("a damaged file breaks its download, and a missing one is an error", async () => {
  const { server, caller, url } = await served();
  const [path] = filesUnder(defaultFolder(server));
  truncateSync(path, MiB);
  await expect(downloaded(caller, url)).rejects.toThrow("terminated");
  rmSync(path);
  await expect(follow(caller, url)).rejects.toMatchObject({ status: 500 });
  expect(server.logs.join()).toContain("is missing or cut short");
});
