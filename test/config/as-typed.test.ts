import { skill } from "legate";
import { expect, it } from "vitest";
import { parseConfig } from "../../src/config/index.js";
import { host } from "../support/server.js";

const ruleNamed = (name) => ({ policy: { rules: [{ name, when: "true", verdict: "deny" }] } });
const expiry = (expiresAt) =>
  parseConfig({ auth: { apiKeys: [{ hash: "0".repeat(64), agent: "a", expiresAt }] } }).auth.apiKeys[0].expiresAt;

it.each(["Große Rückzahlung", "Große Rückzahlung".normalize("NFD"), "高額返金", "Refunds > €200 (Ada's rule)"])(
  "a rule may be named %s",
  async (name) => {
    const echo = skill({ description: "Echo", effect: "read", run: (text) => text });
    const server = await host({ echo }, ruleNamed(name));
    await expect((await server.as()).send()).rejects.toThrow(name);
  },
);

it.each(["(signature)", "two\nlines", "red\u001b[31m", "reversed\u202e", "x".repeat(129)])(
  "a rule may not be named %j",
  (name) => {
    expect(() => parseConfig(ruleNamed(name))).toThrow("policy.rules[0].name: must start with a letter");
  },
);

it.each([
  "2030-01-31",
  "2030-01-31 00:00:00Z",
  "2030-01-31t00:00:00.000z",
  "2030-01-31 00:00 UTC",
  "2030-01-31 01:00:00+01",
  "2030-01-31 05:30:00 +0530",
  "2030-01-30T19:00:00-05:00",
])("expiresAt may be written %s", (text) => expect(expiry(text)).toBe(Date.UTC(2030, 0, 31)));

it.each(["2030-01-31 00:00:00", "01/02/2030", "2030-02-30", "2030-01-31 00:00 CST"])(
  "expiresAt: %s is refused",
  (text) => {
    expect(() => expiry(text)).toThrow(/expiresAt: must be a date.*zone/);
  },
);
