import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { textOf } from "../support/rest.js";
import { host } from "../support/server.js";
import { writing } from "../support/skills.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

test("types flow from schemas to handlers, and a call that a skill may not make does not compile", () => {
  const compiler = [path("../../node_modules/typescript/bin/tsc"), "--project", path("types")];
  const { status, stdout, stderr } = spawnSync(process.execPath, compiler, { encoding: "utf8" });
  expect({ status, printed: stdout + stderr }).toEqual({ status: 0, printed: "" });
});

test("untyped code that makes such a call fails its task, naming resumable", async () => {
  const caller = await (await host({ save: writing((_, task) => task.step("load", () => 1)) })).as();
  expect(textOf((await caller.send()).status.message)).toContain("resumable");
});
