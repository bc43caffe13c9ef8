import { expect, test } from "vitest";
import { legate, project } from "../support/command.js";
import { lookAlike, PROVIDERS } from "../support/provider-tokens.js";

const AGENT = `import { agent, skill } from "legate";
const reading = (scopes) => skill({ description: "Reads", effect: "read", scopes, run: () => "Done" });
export default agent({
  name: "Orders", description: "Orders", version: "1.0.0",
  skills: { read: reading(["orders.read"]), refund: reading(["orders.refund"]), report: reading([]) },
});`;

const { entry, sign } = await lookAlike("okta");
const ada = { ...PROVIDERS.okta.user("ada", "shop", ["orders.read", "legate.approve"]), jti: "AT.1" };
const rules = [{ name: "no-reports", when: 'skill == "report"', verdict: "deny" }];

function inProject() {
  const config = JSON.stringify({ auth: { issuers: [entry] }, policy: { rules } });
  const folder = project({ "agent.js": AGENT, "legate.yaml": config });
  async function explain(input, ...args) {
    const { child, ended } = legate(folder, "token", "explain", ...args);
    child.stdin.end(await input);
    return ended;
  }
  return { folder, explain };
}

test("an accepted token shows its caller and what it may do, however it was copied, and is not printed", async () => {
  const token = await sign(ada);
  const { code, stdout, stderr } = await inProject().explain(`\ufeffAuthorization: Bearer ${token}\r\n`);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/revocations.*not checked/)]);
  expect(stdout).toMatch(/^accepted\n.*agent +shop\nuser +00uada\n.*credential +AT\.1\n/s);
  expect(stdout).toMatch(/skill read +yes\n.*refund +no +lacks orders\.refund\n.*report +no +a policy rule/);
  expect(stdout).toMatch(/approve others' tasks +no .*approvals\.clients/);
  expect(stdout).not.toContain(token.split(".")[2]);
});

test.each([
  ["another audience", { aud: "api://stock" }, /another audience/, /audience is api:\/\/default/],
  ["another issuer", { iss: "https://acme.okta.com" }, /not trusted/, /auth\.issuers/],
  ["no client", { cid: undefined }, /needs cid/, /agentClaim/],
])("a token with %s is refused, with the setting that would change that", async (_, claims, reason, advice) => {
  const { code, stdout } = await inProject().explain(sign({ ...ada, ...claims }), "--json");
  expect(code).toBe(4);
  expect(JSON.parse(stdout)).toMatchObject({
    accepted: false,
    reason: expect.stringMatching(reason),
    advice: expect.stringMatching(advice),
    claims: { uid: "00uada" },
  });
});

test("the store's API keys and revocations count", async () => {
  const { folder, explain } = inProject();
  const { key } = JSON.parse((await legate(folder, "keys", "create", "--agent", "billing").ended).stdout);
  await legate(folder, "gate", "revoke", "AT.1").ended;
  expect(JSON.parse((await explain(key, "--json")).stdout)).toMatchObject({ caller: { agent: "billing" } });
  expect(await explain(sign(ada))).toMatchObject({ code: 4, stdout: expect.stringMatching(/^refused: .*revoked/) });
});

test("input that is not one token is an error", async () => {
  expect(await inProject().explain("two\nlines")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/one token/),
  });
});
