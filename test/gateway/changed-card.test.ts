/** A guarded agent whose card changes while the gateway runs. */
import { expect, test, vi } from "vitest";
import { textOf } from "../support/rest.js";
import { latch } from "../support/server.js";
import { CARD, endOf, guarded } from "../support/upstream.js";

async function changed(change, entry = {}) {
  const { upstream, server, caller } = await guarded({ peer: { refresh: "1s" }, entry });
  Object.assign(upstream.card, change, { version: "2.4.0" });
  const card = () => caller.call("GET", "/.well-known/agent-card.json");
  await vi.waitFor(async () => expect((await card()).version).toBe("2.4.0"), 10_000);
  return { upstream, server, caller, card: await card() };
}

test("its new skills are shown, and its new media types pass", async () => {
  const skills = [{ ...CARD.skills[0], id: "print", examples: [], inputModes: [], outputModes: [] }];
  const { caller, card } = await changed({ skills, defaultOutputModes: ["application/pdf"] });
  expect(card.skills.map(({ id }) => id)).toEqual(["print"]);
  const task = await caller.send({ text: "file", data: { raw: "JVBERg==", mediaType: "application/pdf" } });
  expect(endOf(task)).toEqual(["COMPLETED", "completed"]);
});

test("with obeysSkillId, a skill that it has dropped is not sent to it, and a new one is not served", async () => {
  const skills = [CARD.skills[1], { ...CARD.skills[0], id: "wipe" }];
  const entry = { obeysSkillId: true, skills: { refund: { scopes: ["refunds"] } } };
  const { upstream, caller } = await changed({ skills }, entry);
  expect(textOf((await caller.send({ skill: "look" })).status.message)).toContain("no longer has the skill look");
  await expect(caller.send({ skill: "wipe" })).rejects.toMatchObject({ status: 400 });
  await expect(caller.send({ skill: "refund" })).rejects.toMatchObject({ status: 403 });
  expect(upstream.requests).toEqual([]);
});

test("a message that is canceled while the card is being read again never leaves", async () => {
  const { upstream, server, caller } = await guarded({ effect: "write", peer: { refresh: "1s" } });
  const [asked, answered] = [latch(), latch()];
  upstream.agentCardProvider.mockImplementation(async () => {
    asked.open();
    await answered;
    return upstream.card;
  });
  await asked;
  const { id } = await caller.start("hold");
  const viewer = await server.as({ scopes: ["legate.view"] });
  const { task } = await viewer.call("GET", `/_legate/tasks/${id}`);
  const canceled = caller.cancel(id);
  await viewer.call("GET", `/_legate/tasks/${id}?after=${task.version}`);
  answered.open();
  expect([endOf(await canceled), upstream.requests]).toEqual([["CANCELED", "canceled"], []]);
});
