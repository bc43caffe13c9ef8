import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("one command runs the chain, and shows each hop's narrower token and its audit trail", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [fileURLToPath(new URL("main.js", import.meta.url))]);
  expect(stdout).toContain("Order A-1001 can be refunded.");
  expect(stdout.match(/(?<=^ {2}scopes {2}).*/gm)).toEqual([
    "support.ask orders.read orders.refund fraud.score profile.write",
    "orders.read fraud.score",
    "fraud.score",
  ]);
  expect(stdout).toContain("web-app > support > orders");
  expect(stdout.match(/token\.mint/g)).toHaveLength(2);
  expect(stdout).toContain("alice's own token at fraud: 401");
});
