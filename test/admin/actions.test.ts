import { skill } from "legate";
import { expect, test } from "vitest";
import { ACTIONS, actionRequest, PERMISSIONS } from "../../src/admin/actions.js";
import { host } from "../support/server.js";

test("every operator action is served, and refuses a caller who has every scope but those that it needs", async () => {
  const server = await host({ echo: skill({ description: "Echoes", effect: "read", run: (text) => text }) });
  const everyScope = Object.values(PERMISSIONS).flat();
  for (const [name, { needs }] of Object.entries(ACTIONS)) {
    const scopes = everyScope.filter((scope) => !PERMISSIONS[needs].includes(scope));
    const { call } = await server.as({ agent: "operator", scopes });
    const [method, path] = actionRequest(name, "any");
    await expect(call(method, `/_legate${path}`, method === "POST" ? {} : undefined), name).rejects.toMatchObject({
      status: 403,
      metadata: { scope: PERMISSIONS[needs][0] },
    });
  }
});
