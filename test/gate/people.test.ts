import { skill } from "legate";
import { generateApiKey, hashApiKey } from "legate/server";
import { describe, expect, test } from "vitest";
import { hostWithSignIn, PUBLIC, signInByHttp } from "../support/console.js";
import { createIssuer } from "../support/issuer.js";
import { restCaller } from "../support/rest.js";
import { host } from "../support/server.js";

const skills = { pay: skill({ description: "Pays", effect: "external_write", run: () => "Paid" }) };
const approvalPath = (task) => `/_legate/approvals/${task.metadata.legate.approval.id}/approve`;
const approve = async (approver, task) => (await approver).call("POST", approvalPath(task));
const refused = (message) => ({ status: 403, message: expect.stringMatching(message) });

describe("the console and the API", () => {
  /** `entry` and `oidc` amend the two configurations, and may depend on the issuer at which the console signs in. */
  async function deployed(amend = (_issuer) => ({}), providerOptions = {}) {
    let login;
    const keys = async (issuer) => {
      const { entry = {}, oidc = {}, directories } = amend(issuer);
      login = await createIssuer({ issuer: entry.issuer ?? issuer });
      const roles = { "*": ["legate.approve"] };
      return {
        publicUrl: PUBLIC,
        auth: { issuers: [{ ...login.config, tenantClaim: undefined, tenant: "acme", ...entry }], directories },
        console: { oidc: { issuer, clientId: "console", clientSecret: "s3cret", roles, ...oidc } },
      };
    };
    const server = await hostWithSignIn(skills, keys, providerOptions);
    function signIn(claims) {
      server.visitor.claims = claims;
      return signInByHttp(server);
    }
    async function approveTask(task, idToken) {
      const { headers } = await signIn(idToken);
      return restCaller(() => server.url, undefined).call("POST", approvalPath(task), undefined, { headers });
    }
    return {
      server,
      signIn,
      approveTask,
      /** Starts a task with an access token, and approves it in the console as the person of an ID token. */
      async approve(access, idToken) {
        return approveTask(await restCaller(() => server.url, await login.token(access)).send(), idToken);
      },
    };
  }

  const entra = { sub: "ada-at-api", oid: "o-ada", client_id: undefined, azp: "shop" };
  const okta = { sub: "ada@example.com", uid: "00uada", client_id: undefined, cid: "shop" };

  test.each([
    ["Entra", entra, (name) => ({ sub: `${name}-at-console`, oid: `o-${name}` })],
    ["Okta", okta, (name) => ({ sub: `00u${name}` })],
  ])("on %s with no provider set, a user does not pass as someone else", async (_, access, idToken) => {
    const { approve } = await deployed(() => ({ oidc: { tenant: "acme" } }));
    await expect(approve(access, idToken("ada"))).rejects.toMatchObject(refused(/cannot tell.*provider or userClaim/));
    await expect(approve(access, idToken("bob"))).resolves.toHaveProperty("taskId");
  });

  test("where each client gets its own sub, nobody approves until userClaim is set", async () => {
    const pairwise = { subjectTypes: ["pairwise"], pairwiseIdentifier: (_, sub) => `${sub}-at-console` };
    const ada = { user: "ada-at-api", org: "e1" };
    const unset = await deployed(() => ({ oidc: { tenant: "acme" } }), pairwise);
    await expect(unset.approve(ada, { sub: "ada" })).rejects.toMatchObject(refused(/its own sub.*userClaim/));
    const { approve } = await deployed(() => ({ entry: { userClaim: "org" } }), pairwise);
    await expect(approve(ada, { sub: "ada", org: "e1" })).rejects.toMatchObject(refused(/legate\.confirm/));
    await expect(approve(ada, { sub: "bob", org: "e2" })).resolves.toHaveProperty("taskId");
  });

  test("an Okta organization's sign-in has the users and the tenant of its authorization server", async () => {
    const { approve } = await deployed((org) => ({ entry: { provider: "okta", issuer: `${org}/oauth2/default` } }));
    await expect(approve(okta, { sub: "00uada" })).rejects.toMatchObject(refused(/legate\.confirm/));
    await expect(approve(okta, { sub: "00ubob" })).resolves.toHaveProperty("taskId");
  });

  test("with a provider set, a person is known by their email address where a task names them by that", async () => {
    const ada = { sub: "00uada", email: "Ada@example.com" };
    const bob = { sub: "00ubob", email: "bob@example.com" };
    const { server, approveTask } = await deployed(() => ({ entry: { provider: "okta" } }));
    const key = generateApiKey();
    const script = { hash: hashApiKey(key), tenant: "acme", agent: "script", user: "ada@example.com" };
    // An Okta token that was read by its sub alone named the person as the agent.
    const earlier = { hash: hashApiKey(`${key}2`), tenant: "acme", agent: "ada@example.com" };
    server.config.auth.apiKeys = [script, earlier];
    await server.restart();
    for (const credential of [key, `${key}2`]) {
      const task = await restCaller(() => server.url, credential).send();
      await expect(approveTask(task, ada)).rejects.toMatchObject({ status: 403 });
      await expect(approveTask(task, bob)).resolves.toEqual({ taskId: task.id, votes: 1, approvers: 1 });
    }
  });

  test("a console with its own tenantClaim signs in only to the tenants that its issuer may assert", async () => {
    const entry = { tenant: undefined, tenantClaim: "org", tenants: ["acme"] };
    const { signIn } = await deployed(() => ({ entry, oidc: { tenantClaim: "org" } }));
    expect((await signIn({ sub: "ada", org: "acme" })).me.caller.tenant).toBe("acme");
    expect((await signIn({ sub: "eve", org: "globex" })).problem).toMatch(/may not assert that tenant/);
  });

  test("a console at another issuer approves a user's task only once auth.directories relates the two", async () => {
    const api = "https://customers.example.com";
    const apart = (directories) =>
      deployed((staff) => ({ entry: { issuer: api }, oidc: { tenant: "acme" }, directories: directories(staff) }));
    const [ada, bob] = [{ user: "ada" }, { sub: "bob" }];
    const unset = await apart(() => undefined);
    await expect(unset.approve(ada, bob)).rejects.toMatchObject(refused(/cannot tell.*auth\.directories/));
    await expect(unset.approve({ agent: "batch" }, bob)).resolves.toHaveProperty("taskId");

    const two = await apart((staff) => ({ customers: [api], staff: [staff] }));
    await expect(two.approve(ada, { sub: "ada" })).resolves.toHaveProperty("taskId");
    const one = await apart((staff) => ({ everyone: [api, staff] }));
    await expect(one.approve(ada, { sub: "ada" })).rejects.toMatchObject(refused(/legate\.confirm/));
    await expect(one.approve(ada, bob)).resolves.toHaveProperty("taskId");
  });

  test('on Google, the role "*" is only for people whom a grant or a role lists', async () => {
    const entry = { provider: "google", grants: [{ subject: "ada@gmail.com" }] };
    const roles = { "*": ["legate.view"], "example.com": ["legate.approve"] };
    const { signIn } = await deployed(() => ({ entry, oidc: { roles } }));
    const person = (email, more) => signIn({ sub: email.length.toString(), email, email_verified: true, ...more });
    expect((await person("ada@gmail.com")).me.caller.scopes).toEqual(["legate.view"]);
    expect((await person("bob@example.com", { hd: "example.com" })).me.caller.scopes).toContain("legate.approve");
    expect((await person("stranger@gmail.com")).problem).toMatch(/none of the roles/);
  });
});

describe("two issuers in one tenant", () => {
  async function deployed({ directories = undefined, ...keys }) {
    const logins = await Promise.all(["a", "b"].map((name) => createIssuer({ issuer: `https://${name}.example.com` })));
    const issuers = logins.map(({ config }) => ({ ...config, tenants: ["acme"] }));
    const server = await host(skills, { auth: { issuers, directories }, approvals: { clients: ["portal"] }, ...keys });
    return logins.map((login) => async (claims) => restCaller(() => server.url, await login.token(claims)));
  }

  test("a rule tells their callers of one name apart", async () => {
    const when = 'caller.agent == "billing" && caller.issuer == "https://a.example.com"';
    const [a, b] = await deployed({ policy: { rules: [{ name: "trusted", when, verdict: "allow" }] } });
    expect((await (await a({ agent: "billing" })).send()).status.state).toBe("TASK_STATE_COMPLETED");
    expect((await (await b({ agent: "billing" })).send()).status.state).toBe("TASK_STATE_AUTH_REQUIRED");
  });

  test("in one directory, a user lists and confirms their task with a token from either", async () => {
    const [a, b] = await deployed({ directories: { staff: ["https://a.example.com", "https://b.example.com"] } });
    const task = await (await a({ user: "ada" })).send();
    const ada = await b({ agent: "portal", user: "ada", scopes: ["legate.confirm"] });
    expect((await ada.call("GET", "/_legate/approvals")).approvals).toMatchObject([{ taskId: task.id }]);
    await expect(approve(ada, task)).resolves.toEqual({ taskId: task.id, votes: 1, approvers: 1 });
  });
});

describe("a task that another Legate delegated for an Entra user", () => {
  /** `user` is the claim by which the first server named Ada. */
  async function deployed(entry, user) {
    const [login, front] = await Promise.all([createIssuer(), createIssuer({ issuer: "https://front.example.com" })]);
    const issuers = [{ ...login.config, ...entry }, front.config].map((config) => ({ ...config, tenants: ["acme"] }));
    const server = await host(skills, { issuer: login, auth: { issuers }, approvals: { clients: ["portal"] } });
    const hop = { sub: `${login.config.issuer}#${user}`, act: { sub: "front" }, legate: { via: ["front"] } };
    const task = await restCaller(() => server.url, await front.token(hop)).send();
    const claims = { client_id: undefined, azp: "portal", scopes: ["legate.approve"] };
    return (name) => approve(server.as({ ...claims, sub: `${name}-here`, oid: `o-${name}` }), task);
  }

  test("is approved by no user while each server knows people by its own sub", async () => {
    const approveAs = await deployed({}, "ada-at-front");
    await expect(approveAs("ada")).rejects.toMatchObject(refused(/its own sub.*provider/));
  });

  test("is approved by anyone but that user once provider is set", async () => {
    const approveAs = await deployed({ provider: "entra" }, "o-ada");
    await expect(approveAs("ada")).rejects.toMatchObject(refused(/legate\.confirm/));
    await expect(approveAs("bob")).resolves.toHaveProperty("taskId");
  });
});

describe("an API key", () => {
  const SCOPES = ["legate.admin", "legate.approve"];

  async function deployed() {
    const server = await host(skills, { approvals: { clients: ["portal"] } });
    async function keyFrom(maker, path = "", body = { agent: "auditor", scopes: SCOPES }) {
      const { id, key } = await (await maker).call("POST", `/_legate/keys${path}`, body);
      return Object.assign(
        restCaller(() => server.url, key),
        { id },
      );
    }
    return { server, keyFrom, admin: (claims) => server.as({ scopes: SCOPES, ...claims }) };
  }

  test("does not approve the task of the caller who made it, made its maker, or rotated it", async () => {
    const { keyFrom, admin } = await deployed();
    const shop = await admin({ agent: "shop" });
    const task = await shop.send();
    const made = await keyFrom(shop);
    const rotated = await keyFrom(shop, `/${(await keyFrom(admin({ agent: "ops" }))).id}/rotate`, {});
    for (const key of [made, await keyFrom(made), rotated])
      await expect(approve(key, task)).rejects.toMatchObject(refused(/made or rotated it.*calling agent/));
    await expect(approve(keyFrom(admin({ agent: "ops" })), task)).resolves.toEqual({
      taskId: task.id,
      votes: 1,
      approvers: 1,
    });
    expect(JSON.stringify(await shop.call("GET", "/_legate/keys"))).not.toContain("makers");
  });

  test.each([
    ["the task's user", { agent: "portal", user: "ada" }, /their own credential/],
    ["a user of a client that is not listed", { agent: "stranger", user: "bob" }, /approvals\.clients/],
    ["an agent that acts for someone", { user: "bob", act: { sub: "planner" } }, /act claim/],
  ])("does not approve if it was made by %s", async (_, maker, message) => {
    const { server, keyFrom, admin } = await deployed();
    const task = await (await server.as({ agent: "shop", user: "ada" })).send();
    await expect(approve(keyFrom(admin(maker)), task)).rejects.toMatchObject(refused(message));
  });
});
