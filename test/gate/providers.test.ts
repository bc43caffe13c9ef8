import { skill } from "legate";
import { describe, expect, test } from "vitest";
import { executablePath, useBrowser } from "../support/browser.js";
import { hostWithSignIn } from "../support/console.js";
import { lookAlike, PROVIDERS } from "../support/provider-tokens.js";
import { restCaller } from "../support/rest.js";

const PAY = "orders.pay";
const skills = { pay: skill({ description: "Pays", effect: "external_write", scopes: [PAY], run: () => "Paid" }) };

const USERS = { ada: [PAY, "legate.approve"], bob: [PAY, "legate.approve"], cleo: [PAY, "legate.confirm"], dan: [] };
const SERVICES = { shop: [PAY, "legate.approve"], rival: [PAY], ops: ["legate.approve"], portal: [] };

/** Serves with the manual's configuration for a provider. With `signIn`, a provider of people is also the console's. */
async function deployed(name, { signIn = false } = {}) {
  const provider = PROVIDERS[name];
  const { entry, sign } = await lookAlike(name);
  const listed = (names, isUser) =>
    Object.entries(names).map(([name, scopes]) => ({ subject: provider.subject(name, isUser), scopes }));
  if (provider.subject) entry.grants = [...listed(SERVICES, false), ...(provider.user ? listed(USERS, true) : [])];
  const server = await hostWithSignIn(skills, (issuer) => {
    if (signIn && provider.user) entry.issuer = issuer;
    const roles = { staff: ["legate.approve"], "*": ["legate.view"] };
    return {
      auth: { issuers: [entry] },
      approvals: { clients: ["portal", "shop"] },
      console: { oidc: { issuer, clientId: "console", clientSecret: "s3cret", roles, ...provider.console } },
    };
  });
  const caller = async (claims) => restCaller(() => server.url, await sign(claims));
  return {
    server,
    user: (name, app) => caller(provider.user(name, app, USERS[name])),
    service: (app) => caller(provider.service(app, SERVICES[app])),
  };
}

const approve = async (approver, task) =>
  (await approver).call("POST", `/_legate/approvals/${task.metadata.legate.approval.id}/approve`);
const refused = (status, message = /./) => ({ status, message: expect.stringMatching(message) });
const whoIs = async (caller) => (await caller.call("GET", "/_legate/me")).caller;

describe.each(Object.keys(PROVIDERS))("%s", (name) => {
  const { user: hasUsers, userId, serviceId = (app) => app } = PROVIDERS[name];

  test("a service has no user, owns its tasks, holds its scopes, and is approved only by another", async () => {
    const { service } = await deployed(name);
    const shop = await service("shop");
    const { agent, user, scopes } = await whoIs(shop);
    expect([agent, user]).toEqual([serviceId("shop"), undefined]);
    expect(scopes.filter((scope) => scope.includes("."))).toEqual(SERVICES.shop);

    const task = await shop.send();
    await expect((await service("portal")).send()).rejects.toMatchObject(refused(403, /orders\.pay/));
    await expect((await service("rival")).get(task.id)).rejects.toMatchObject(refused(404));
    await expect(approve(shop, task)).rejects.toMatchObject(refused(403, /calling agent/));
    await approve(service("ops"), task);
    await (await service("shop")).until(task.id, "COMPLETED");
  });

  if (!hasUsers) return;

  test("a task belongs to one user in one app, and only another person approves it", async () => {
    const { user } = await deployed(name);
    const ada = await user("ada", "shop");
    expect(await whoIs(ada)).toMatchObject({ agent: "shop", user: userId("ada") });

    const task = await ada.send();
    await expect((await user("dan", "shop")).send()).rejects.toMatchObject(refused(403, /orders\.pay/));
    await expect((await user("ada", "rival")).get(task.id)).rejects.toMatchObject(refused(404));
    await expect((await user("bob", "shop")).get(task.id)).rejects.toMatchObject(refused(404));
    await expect(approve(user("bob", "shop"), task)).rejects.toMatchObject(refused(403, /calling agent/));
    await expect(approve(user("bob", "rival"), task)).rejects.toMatchObject(refused(403, /approvals\.clients/));
    await expect(approve(user("ada", "portal"), task)).rejects.toMatchObject(refused(403, /legate\.confirm/));
    await expect(approve(user("cleo", "portal"), task)).rejects.toMatchObject(refused(403, /legate\.approve/));
    await approve(user("bob", "portal"), task);
    await ada.until(task.id, "COMPLETED");

    const cleo = await user("cleo", "shop");
    const own = await cleo.send();
    await approve(user("cleo", "portal"), own);
    await cleo.until(own.id, "COMPLETED");
  });
});

describe.skipIf(!executablePath)("console sign-in in Chromium", () => {
  const { signIn } = useBrowser();

  test.each(Object.keys(PROVIDERS))("%s: a person approves another's task, and never their own", async (name) => {
    const { idToken } = PROVIDERS[name];
    const { server, user, service } = await deployed(name, { signIn: true });
    const claims = idToken?.("ada") ?? { sub: "ada", groups: ["staff"] };
    const other = await (idToken ? user("bob", "shop") : service("shop"));
    const task = await other.send();
    const page = await signIn(server, { place: "approvals", claims });
    await page.act("Approve");
    await other.until(task.id, "COMPLETED");
    if (!idToken) return;

    const ada = await user("ada", "shop");
    const own = await ada.send();
    await page.reload();
    await page.sees(/You cannot decide this request.*legate\.confirm/);
    // The page offers no button, and the server refuses the request that a button would send.
    const refusal = await page.evaluate(async (url) => {
      const headers = { "x-legate-console": localStorage.getItem("legate key /") };
      return (await fetch(url, { method: "POST", headers })).text();
    }, `${server.url}/_legate/approvals/${own.metadata.legate.approval.id}/approve`);
    expect(refusal).toContain("lacks a scope that this needs: legate.confirm");
    expect((await ada.get(own.id)).status.state).toBe("TASK_STATE_AUTH_REQUIRED");
  });
});
