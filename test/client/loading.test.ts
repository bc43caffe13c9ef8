import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { answer, mockAgent, task } from "../support/mock-agent.js";

const HOOKS = `import { writeSync } from "node:fs";
export function load(url, context, next) { writeSync(1, url + "\\n"); return next(url, context); }`;

test("a program that makes a call loads no server, database or gRPC code, and ends without close()", async () => {
  const { url, requests } = await mockAgent([answer({ task: task("COMPLETED") })]);
  const program = `
    (await import("node:module")).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(HOOKS)}`)});
    const { connect } = await import("legate/client");
    await (await connect("${url}")).send("hi");`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program]);
  const loaded = (pattern) => [...new Set([...stdout.matchAll(pattern)].map((match) => match[1]))].sort();

  expect(requests).toHaveLength(1);
  expect(loaded(/^(?!.*node_modules).*\/dist\/(?!lib\/)(\w+)\//gm)).toEqual(["client", "egress", "protocol", "timing"]);
  // The build has protobuf inside it.
  expect(loaded(/node_modules\/(?!@bufbuild)((?:@[^/]+\/)?[^/]+)/g)).toEqual([
    "eventsource-parser",
    "ipaddr.js",
    "undici",
  ]);
  expect(stdout).not.toMatch(/grpc/);
});
