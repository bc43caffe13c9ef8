import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { skill } from "legate";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { examine } from "../../src/check/examine.js";
import { legate, project } from "../support/command.js";
import { loopback } from "../support/loopback.js";
import { startLegate, startOfficial } from "../support/sdk-servers.js";
import { host } from "../support/server.js";

async function started(start, ...args) {
  const server = await start(...args);
  onTestFinished(server.close);
  return server;
}

const at = (level, findings) => [...new Set(findings.filter((one) => one.level === level).map(({ check }) => check))];

describe("legate check", () => {
  it("passes Legate on every interface, with nothing left out", async () => {
    const { url, token, issuer } = await started(startLegate, { protocols: ["1.0", "0.3"] });
    const tokens = ["--token", token, "--second-token", await issuer.token({ sub: "someone-else" })];
    const { code, stdout } = await legate(project(), "check", url, ...tokens, "--send", "count", "--json").ended;
    const { findings } = JSON.parse(stdout);
    expect(findings.filter(({ level }) => level !== "ok")).toEqual([]);
    expect(findings.filter(({ check }) => check === "isolation.other-caller")).toHaveLength(4);
    expect(code).toBe(0);
  });

  it("passes a Legate agent that lets anonymous callers use a skill", async () => {
    const { url, issuer } = await host({
      echo: skill({ description: "Echo", effect: "read", anonymous: true, run: () => "hi" }),
    });
    const findings = await examine(url, { connection: { token: await issuer.token() }, send: { text: "hi" } });
    expect(findings.filter(({ level }) => level === "fault")).toEqual([]);
  });

  it("starts no task unless it is given a message", async () => {
    const { url, token } = await started(startLegate);
    expect(at("fault", await examine(url, { connection: { token } }))).toEqual([]);
    expect(await legate(project(), "list", url, "--token", token).ended).toMatchObject({ code: 0, stdout: "" });
  });

  it("says what it could not examine without a token, and fails with a wrong one", async () => {
    const { url } = await started(startLegate);
    const findings = await examine(url, { connection: {} });
    expect([at("fault", findings), at("skipped", findings)]).toEqual([[], ["access.token"]]);
    expect(at("fault", await examine(url, { connection: { token: "wrong" } }))).toEqual(["access.token"]);
  });

  it("reports the faults of the official SDK's defaults, each with a fix", async () => {
    // The SDK logs every error that it answers with.
    onTestFinished(vi.spyOn(console, "error").mockImplementation(() => {}).mockRestore);
    const { url } = await started(startOfficial);
    const args = ["check", url, "--send", "count", "--token", "alice", "--second-token", "bob"];
    const [text, json] = await Promise.all([
      legate(project(), ...args).ended,
      legate(project(), ...args, "--json").ended,
    ]);
    const { findings } = JSON.parse(json.stdout);
    expect(at("fault", findings).sort()).toEqual([
      "access.extended-card",
      "access.list",
      "card.schemes",
      "errors.large-request",
      "isolation.anonymous",
      "isolation.other-caller",
      "tasks.duplicate",
    ]);
    expect(findings.filter(({ level, fix }) => level !== "ok" && !fix)).toEqual([]);
    expect(text).toMatchObject({ code: 1, stdout: expect.stringContaining("The agent is faulty") });
  });

  it("finds a rewritten card, and sends nothing to another origin", async () => {
    const { url, token } = await started(startLegate);
    const elsewhere = await loopback((_request, response) => response.end());
    const proxy = await loopback(async (request, response) => {
      const json = await (await fetch(url + request.url)).json();
      const supportedInterfaces = [{ url: elsewhere.url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }];
      response.end(JSON.stringify(json.skills ? { ...json, supportedInterfaces } : json));
    });
    expect(at("fault", await examine(proxy.url, { connection: { token } }))).toEqual(["card.signature", "interfaces"]);
    expect(elsewhere.seen.requests).toBe(0);
  });

  it.each(["<html>", "[]", '{"name":"No address"}'])("finds that %s is no card", async (body) => {
    const { url } = await loopback((_request, response) => response.end(body));
    expect(at("fault", await examine(url, { connection: {} }))).toEqual([expect.stringMatching(/^card\./)]);
  });
});

it("legate profile pins an agent or a deployment, and tells what has changed", async () => {
  const [{ url }, folder] = [await started(startLegate), project({ "legate.yaml": "grpc: 0" })];
  const [remote, local] = await Promise.all([legate(folder, "profile", url).ended, legate(folder, "profile").ended]);
  writeFileSync(join(folder, "saved.json"), `\ufeff${remote.stdout}`);
  expect(JSON.parse(local.stdout)).toMatchObject({ transport_binding: "GRPC, HTTP+JSON, JSONRPC" });

  const compare = (...args) => legate(folder, "profile", ...args, "--compare", "saved.json", "--json").ended;
  const [same, other] = await Promise.all([compare(url), compare()]);
  expect([same.code, other.code]).toEqual([0, 1]);
  const changed = JSON.parse(other.stdout).differences.map(({ field }) => field);
  expect(changed).toEqual(["authentication", "task_retention", "artifact_store"]);
});
