import { randomUUID } from "node:crypto";
import { wrong } from "../../load/message.js";
import { tokenFor } from "../../servers/issuer.js";

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Calls `make` that many times, a hundred at once. */
export async function inBatches(count, make) {
  const results = [];
  while (results.length < count)
    results.push(...(await Promise.all(times(Math.min(100, count - results.length), make))));
  return results;
}

/** The parts of a message to the skill `work`. */
export const asking = (work, count, text = "Go") => [{ text }, { data: { work, count } }];

export function expectEqual(actual, expected) {
  if (actual !== expected) throw wrong(`${`${actual}`.slice(0, 200)}, for ${`${expected}`.slice(0, 200)}`);
}

export const expectText = async (answer, expected) => expectEqual((await answer).text, expected);

export const echo = (via, options) => expectText(via.send(asking("echo"), options), "Go");

/** Prepares one task that makes `count` calls, and answers with their number. */
export const inOneTask = (work) => (via, count) => () => expectText(via.send(asking(work, count)), `${count}`);

/** The tokens of a caller and of two operators, in a new tenant. */
export async function newTenant() {
  const tenant = randomUUID();
  const operator = (user) => tokenFor({ user, agent: "console", tenant, scope: "legate.admin legate.approve" });
  const token = await tokenFor({ user: "caller", tenant });
  return { token, operator: await operator("first"), secondOperator: await operator("second") };
}

export const newCaller = (agent) => tokenFor({ user: randomUUID(), agent, tenant: randomUUID() });
