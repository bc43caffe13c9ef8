import { createHash } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { size } from "../../src/server/config/values.js";
import { spawnServer } from "../support/process.js";
import { POSTGRES } from "../support/stores.js";
import { NO_WEED, startSeaweed, WEED } from "./seaweed.js";
import { follow, partOf } from "./support.js";

/** Larger than the memory that it may take. For the full size, set LEGATE_TEST_FILE_SIZE=1GiB. */
const SIZE = size.parse(process.env.LEGATE_TEST_FILE_SIZE ?? "128MiB");

const PLACES = {
  folder: () => ({}),
  postgres({ skip }) {
    skip(!POSTGRES, "PostgreSQL is not installed");
    return { kind: "postgres" };
  },
  async s3({ skip }) {
    skip(!WEED, NO_WEED);
    const { s3, stop } = await startSeaweed();
    onTestFinished(stop);
    return { files: { s3 } };
  },
};

test.for(Object.keys(PLACES))(
  "a large artifact goes into %s and comes out identical, with under 100 MB of added memory",
  { timeout: 600_000 },
  async (place, context) => {
    const server = await spawnServer(new URL("agents/large.ts", import.meta.url), await PLACES[place](context));
    const caller = await server.as();
    const memory = async () => partOf(await caller.send({ skill: "memory" })).data;
    const before = await memory();

    const { id } = await caller.start({ skill: "make", text: `${SIZE}` });
    for await (const _ of await caller.subscribe(id, 1));
    const task = await caller.get(id);
    const hash = createHash("sha256");
    for await (const chunk of (await follow(caller, partOf(task, "file").url)).body) hash.update(chunk);
    expect(partOf(task, "file").metadata.legate.size).toBe(SIZE);
    expect(hash.digest("hex")).toBe(partOf(task).text);

    const added = (await memory()).peak - before.now;
    await context.annotate(`${Math.round(added / 1e6)} MB added`);
    expect(added).toBeLessThan(100e6);
  },
);
