import { createHash, randomBytes } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import sql from "sql-template-tag";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseConfig } from "../../../src/config/index.js";
import { size } from "../../../src/config/values.js";
import { erase, planErasure } from "../../../src/retention/erase.js";
import { folderBackend } from "../../../src/store/blobs/folder.js";
import { findXmlValues } from "../../../src/store/blobs/s3-client.js";
import { abandonFile, beginFile, dropFiles, keepFile, sweepFiles } from "../../../src/store/files.js";
import { newId } from "../../../src/store/ids.js";
import { beside, CONTENT, chunked, digest, filesUnder, follow, MiB, partOf } from "../../support/files.js";
import { loopback, scratchFolder } from "../../support/loopback.js";
import { spawnServer } from "../../support/process.js";
import { keeping } from "../../support/retention.js";
import { newStore, POSTGRES, STORES } from "../../support/stores.js";
import { NO_WEED, startSeaweed, WEED } from "./seaweed.js";

const SEGMENT = 256 * 1024;
/** More than the memory that it may take. For the full size, set LEGATE_TEST_FILE_SIZE=1GiB. */
const LARGE = size.parse(process.env.LEGATE_TEST_FILE_SIZE ?? "128MiB");
const damaged = { code: "BLOB_DAMAGED" };

let seaweed: Awaited<ReturnType<typeof startSeaweed>>;
beforeAll(async () => {
  if (WEED) seaweed = await startSeaweed();
}, 90_000);
afterAll(() => seaweed?.stop());

/** Of objects, and of uploads that never ended. */
const keysUnder = async (prefix) =>
  findXmlValues((await seaweed.ask(`?prefix=${prefix}`)) + (await seaweed.ask(`?uploads&prefix=${prefix}`)), "Key");

/** Each opens an empty place, and tells how many things are left in it. */
const PLACES = {
  async folder() {
    const folder = scratchFolder();
    const opened = await beside({ ...(await newStore()), files: { folder } });
    return { ...opened, folder, left: async () => filesUnder(folder).length };
  },
  async postgres({ skip }) {
    skip(!POSTGRES, "PostgreSQL is not installed");
    const opened = await beside(await newStore("postgres"));
    return {
      ...opened,
      left: async () => (await opened.deployment.database.read(sql`SELECT 1 FROM blob_pieces`)).length,
    };
  },
  async s3({ skip }, settings = {}) {
    skip(!WEED, NO_WEED);
    const prefix = `${newId()}/`;
    const opened = await beside({ ...(await newStore()), files: { s3: { ...seaweed.s3, prefix, ...settings } } });
    return { ...opened, left: async () => (await keysUnder(prefix)).length };
  },
};

describe.each(Object.keys(PLACES))("blobs in %s", (place) => {
  test("come back as they went in, at every size around a boundary, and leave nothing behind", async (context) => {
    const { blobs, left } = await PLACES[place](context);
    for (const size of [0, 1, SEGMENT - 1, SEGMENT, SEGMENT + 1, 2 * SEGMENT - 32, 8 * MiB - 512, 17 * MiB]) {
      const content = randomBytes(size);
      const blob = await blobs.put(newId(), chunked(content));
      expect(blob.size).toBe(size);
      expect(digest(await buffer(blobs.get(blob)))).toBe(digest(content));
      await blobs.delete(blob.id);
      await blobs.delete(blob.id);
      await expect(buffer(blobs.get(blob))).rejects.toMatchObject(damaged);
    }
    expect(await left()).toBe(0);
  });

  test("give any range", async (context) => {
    const { blobs } = await PLACES[place](context);
    const blob = await blobs.put(newId(), chunked(CONTENT));
    const nearBoundary = fc.tuple(fc.nat(8), fc.nat(2)).map(([segment, by]) => Math.max(0, segment * SEGMENT + by - 1));
    const offset = fc.oneof(fc.nat(CONTENT.length - 1), nearBoundary, fc.constant(CONTENT.length - 1));
    const property = fc.asyncProperty(offset, offset, async (a, b) => {
      const range = { start: Math.min(a, b), end: Math.max(a, b) + 1 };
      return CONTENT.subarray(range.start, range.end).equals(await buffer(blobs.get(blob, range)));
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test("can be removed when their writing broke off", async (context) => {
    const { blobs, left } = await PLACES[place](context);
    const id = newId();
    async function* broken() {
      yield randomBytes(9 * MiB);
      throw new Error("the source broke");
    }
    await expect(blobs.put(id, broken())).rejects.toThrow("the source broke");
    expect(await left()).toBeGreaterThan(0);
    await blobs.delete(id);
    expect(await left()).toBe(0);
  });

  test("are copied sealed", async (context) => {
    const { blobs, deployment } = await PLACES[place](context);
    const blob = await blobs.put(newId(), chunked(CONTENT));
    const folder = scratchFolder();
    await blobs.copy(blob, folderBackend(folder));
    const copy = await beside({ ...deployment.config, files: { folder } });
    expect(digest(await buffer(copy.blobs.get(blob)))).toBe(digest(CONTENT));
    expect(readFileSync(filesUnder(folder)[0]).includes(CONTENT.subarray(0, 16))).toBe(false);
  });

  test("take a large artifact and give it back identical, with under 100 MB of added memory", async (context) => {
    const { store, secret, files } = (await PLACES[place](context)).deployment.config;
    const server = await spawnServer(new URL("../../engine/files/agents/large.ts", import.meta.url), {
      store,
      secret,
      files,
    });
    const caller = await server.as();
    const memory = async () => partOf(await caller.send({ skill: "memory" })).data;
    const before = await memory();

    const { id } = await caller.start({ skill: "make", text: `${LARGE}` });
    for await (const _ of await caller.subscribe(id, 1));
    const task = await caller.get(id);
    const hash = createHash("sha256");
    for await (const chunk of (await follow(caller, partOf(task, "file").url)).body) hash.update(chunk);
    expect(partOf(task, "file").metadata.legate.size).toBe(LARGE);
    expect(hash.digest("hex")).toBe(partOf(task).text);

    const added = (await memory()).peak - before.now;
    await context.annotate(`${Math.round(added / 1e6)} MB added`);
    expect(added).toBeLessThan(100e6);
  }, 600_000);
});

test("a file that was changed, cut, reordered or swapped on disk is refused", async () => {
  const { blobs, folder } = await PLACES.folder();
  const blob = await blobs.put(newId(), chunked(CONTENT));
  const [path] = filesUnder(folder);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  await blobs.put(newId(), chunked(CONTENT));
  const sealed = readFileSync(path);
  const step = SEGMENT + 16;
  for (const bytes of [
    Buffer.from(sealed).fill(sealed[MiB] ^ 1, MiB, MiB + 1),
    sealed.subarray(0, -1),
    sealed.subarray(0, 2 * step),
    Buffer.concat([sealed.subarray(step, 2 * step), sealed.subarray(0, step), sealed.subarray(2 * step)]),
    readFileSync(filesUnder(folder).find((other) => other !== path)),
  ]) {
    writeFileSync(path, bytes);
    await expect(buffer(blobs.get(blob))).rejects.toMatchObject(damaged);
  }
  // Cut at a segment's end, with a record that agrees.
  writeFileSync(path, sealed.subarray(0, 2 * step));
  await expect(buffer(blobs.get({ id: blob.id, size: 2 * SEGMENT }))).rejects.toMatchObject(damaged);
});

describe("S3", () => {
  test("names a wrong key or bucket, and is not tried again", async (context) => {
    const { blobs } = await PLACES.s3(context, { secretAccessKey: "wrong" });
    await expect(blobs.put(newId(), chunked(CONTENT))).rejects.toThrow(
      /403 SignatureDoesNotMatch \(.+\). Check files.s3/,
    );
  });

  test("is tried again after a failure that may pass, also one inside a 200, and is then unavailable", async () => {
    const answers = [503, 200];
    const server = await loopback((request, response) => {
      const status = answers.shift();
      request
        .resume()
        .on("end", () => response.writeHead(status ?? 200).end(status && "<Error><Code>SlowDown</Code></Error>"));
    });
    const s3 = { url: `${server.url}/bucket`, accessKeyId: "id", secretAccessKey: "secret" };
    const { blobs } = await beside({ ...(await newStore()), files: { s3 } });
    await blobs.put(newId(), chunked(CONTENT));
    expect(server.seen.requests).toBe(3);
    answers.push(500, 500, 500, 500);
    await expect(buffer(blobs.get({ id: newId(), size: 1 }))).rejects.toMatchObject({ code: "UNAVAILABLE" });
  });

  test("takes an upload for complete only if the answer says so, or the object is there", async () => {
    let [completed, stored] = ["", 0];
    const server = await loopback((request, response) => {
      const answer = () => {
        if (request.method === "GET") return response.writeHead(stored).end();
        if (request.method === "POST" && request.url.includes("uploadId")) return response.end(completed);
        return response.end("<UploadId>one</UploadId>");
      };
      request.resume().on("end", answer);
    });
    const s3 = { url: `${server.url}/bucket`, accessKeyId: "id", secretAccessKey: "secret" };
    const { blobs } = await beside({ ...(await newStore()), files: { s3 } });
    const put = () => blobs.put(newId(), chunked(Buffer.alloc(9 * MiB)));
    [completed, stored] = ["<Error><Code>NoSuchUpload</Code></Error>", 206];
    expect((await put()).size).toBe(9 * MiB);
    [completed, stored] = ["  ", 404];
    await expect(put()).rejects.toMatchObject({ code: "STORAGE_REFUSED" });
  });

  test("has no object or upload of an erased user left, and all of everyone else's", async ({ skip }) => {
    skip(!WEED, NO_WEED);
    const prefix = `${newId()}/`;
    const { server, deployment, read } = await keeping({ files: { s3: { ...seaweed.s3, prefix } } });
    const [alice, bob] = [
      await server.as({ tenant: "acme", sub: "alice" }),
      await server.as({ tenant: "acme", sub: "bob" }),
    ];
    const { id: task } = await alice.send({ skill: "file", text: "alice" });
    const link = partOf(await bob.send({ skill: "file", text: "bob" })).url;
    // As a crash leaves one.
    const cutOff = newId();
    await deployment.commits.commit([
      beginFile(deployment.database, { id: cutOff, task, slot: "", labels: "" }, 60_000),
    ]);
    await seaweed.ask(`/${prefix}${cutOff}?uploads`, { method: "POST" });
    expect(await keysUnder(prefix)).toHaveLength(3);

    await erase(deployment, planErasure(deployment, { kind: "user", tenant: "acme", user: "alice" }));
    const [kept] = await read("SELECT id FROM files WHERE state = 'kept'");
    expect(await keysUnder(prefix)).toEqual([prefix + kept.id]);
    expect(await (await follow(bob, link)).text()).toMatch(/^bob\.+$/);
  });

  test("settings that cannot work are refused at the start", () => {
    const s3 = { url: "https://bucket.example.com/", accessKeyId: "id", secretAccessKey: "secret" };
    const { files } = parseConfig({ files: { s3 } });
    expect(parseConfig({ files }).files).toEqual(files);
    expect(() => parseConfig({ files: { s3, folder: "files" } })).toThrow("folder or s3, not both");
    expect(() => parseConfig({ files: { s3, maxBytes: "1TiB" } })).toThrow("64GiB or less");
    expect(() => parseConfig({ files: { s3: { ...s3, url: "s3://bucket" } } })).toThrow("the bucket's URL");
    expect(() => parseConfig({ files: { s3: { ...s3, prefix: "a/../b" } } })).toThrow("files.s3.prefix");
  });
});

test.each(STORES)("a sweep on %s removes what no task names, and nothing else", async (kind) => {
  const { blobs, deployment } = await beside(await newStore(kind));
  const { commits, database } = deployment;
  async function written(task, hold) {
    const id = newId();
    await commits.commit([beginFile(database, { id, task, slot: "", labels: "" }, hold)]);
    return blobs.put(id, chunked(Buffer.from("content")));
  }
  const exists = (blob) => buffer(blobs.get(blob)).then(Boolean, () => false);
  const rows = async () => (await database.read(sql`SELECT id FROM files ORDER BY id`)).map(({ id }) => id);

  const [kept, writing, crashed] = [await written("a", -1), await written("a", 60_000), await written("a", -1)];
  const [erased, erasedMidway] = [await written("b", 60_000), await written("b", 60_000)];
  await commits.commit([keepFile(kept), abandonFile(kept.id), keepFile(erased), dropFiles(["b"])]);
  expect(await sweepFiles(deployment, blobs)).toBe(3);
  const all = [kept, writing, crashed, erased, erasedMidway];
  expect(await Promise.all(all.map(exists))).toEqual([true, true, false, false, false]);

  // A commit that comes too late is refused, and a writer that is still at work keeps its row.
  for (const late of [crashed, erasedMidway]) expect(await commits.commit([keepFile(late)])).toBeDefined();
  expect(await rows()).toEqual([kept.id, writing.id, erasedMidway.id].sort());
});
