import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { loadedBy, TRACING } from "../support/loading.js";
import { answer, mockAgent, task } from "../support/mock-agent.js";

test("a program that makes a call loads no server, database or gRPC code, and ends without close()", async () => {
  const { url, requests } = await mockAgent([answer({ task: task("COMPLETED") })]);
  const program = `
    const { connect } = await import("legate/client");
    await (await connect("${url}")).send("hi");`;
  const ended = await promisify(execFile)(process.execPath, [...TRACING, "--input-type=module", "-e", program]);

  expect(requests).toHaveLength(1);
  expect(loadedBy(ended)).toEqual({
    folders: ["client", "egress", "protocol", "timing"],
    packages: ["@bufbuild/protobuf", "eventsource-parser", "ipaddr.js", "jose", "undici"],
  });
  expect(ended.stderr).not.toMatch(/grpc/);
});
