import { skill } from "legate";
import { crashTest, testAgent } from "legate/testing";
import { describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { asking, Score, WRITES } from "../support/peers.js";
import { agentOf } from "../support/server.js";

async function tested(main, peers, config = {}) {
  const agent = await testAgent(agentOf({ main }), { peers, config });
  onTestFinished(() => agent.close());
  return agent;
}

const running = (run, settings = {}) =>
  skill({ description: "Delegates", effect: "read", peers: ["peer"], ...settings, run });
const call = (task, name, input = name) => task.delegate(name, { peer: "peer", input, output: Score });

describe("task.delegate", () => {
  it.each([
    [{ peer: "other" }, /does not list/],
    [{ output: undefined }, /needs an output/],
    [{ scopes: ["wider"] }, /more than the skill holds.*wider/],
    [{ input: new Date() }, /plain JSON/],
    [{ timeout: "5m" }, /milliseconds/],
  ])("ends the task for the mistake %j, whatever the handler catches", async (options, advice) => {
    const agent = await tested(asking(options), { peer: () => ({ risk: 1 }), other: () => ({ risk: 1 }) });
    expect(await agent.send()).toMatchObject({
      outcome: "failed_before_effect",
      statusText: expect.stringMatching(advice),
    });
  });

  it("asks only for the skills that the peer's entry allows", async () => {
    const config = { peers: { peer: { skills: ["score"] } } };
    const peers = { peer: (_, request) => ({ risk: request.skill.length }) };
    expect((await (await tested(asking(), peers, config)).send()).data).toEqual({ risk: 5 });
    expect((await (await tested(asking({ skill: "wipe" }), peers, config)).send()).data.code).toBe("NOT_PERMITTED");
  });

  it("runs side by side, and gives each answer to the peer that asked", async () => {
    const main = running(async (_, task) => Promise.all([call(task, "a"), call(task, "b")]));
    const peer = (input, { answers, ask }) =>
      answers.length > 0 ? { risk: answers[0][input] } : ask({ about: input });
    const task = await (await tested(main, { peer })).send();
    for (const risk of [1, 2]) {
      const { about } = task.task.status.message.parts[0].data;
      await task.answer({ [about]: about === "a" ? 10 : 20 });
      expect(task.state).toBe(risk === 1 ? "TASK_STATE_INPUT_REQUIRED" : "TASK_STATE_COMPLETED");
    }
    expect(task.data).toEqual([{ risk: 10 }, { risk: 20 }]);
  });

  it("takes back a delegation that has lost a race", async () => {
    const main = running((_, task) => Promise.race([call(task, "slow"), task.sleep("patience", 60_000)]), WRITES);
    const agent = await tested(main, { peer: { effect: "write", answer: (_, { ask }) => ask("Well?") } });
    const task = await agent.send();
    await agent.advance("1m");
    expect(task).toMatchObject({ outcome: "completed", effects: [{ name: "slow", status: "not_happened" }] });
  });

  it("tells of a peer's rejection, and of an effect whose answer did not fit", async () => {
    const answer = (input, { reject }) => (input === "no" ? reject("Not today") : { risk: "?" });
    const agent = await tested(asking({}, WRITES), { peer: { effect: "write", answer } });
    expect((await agent.send("no")).data).toEqual({ code: "PEER_REJECTED", happened: false, detail: "Not today" });
    expect((await agent.send("yes")).data).toMatchObject({ code: "INVALID_OUTPUT", happened: true });
  });

  it("gives what the schema makes of the answer, on every replay", async () => {
    const output = z.object({ at: z.iso.date().transform((text) => new Date(text)) });
    const main = running(async (input, task) => {
      const { at } = await task.delegate("when", { peer: "peer", input, output });
      return task.step("year", () => at.getUTCFullYear());
    });
    expect((await (await tested(main, { peer: () => ({ at: "2030-06-01" }) })).send()).data).toBe(2030);
  });

  it("is reviewed like an effect of the peer's class, unless a rule allows its input", async () => {
    const main = asking({}, { effect: "external_write", resumable: true, input: z.object({ cents: z.number() }) });
    const rules = [{ name: "small", when: 'action == "legate.delegation" && args.cents < 100', verdict: "allow" }];
    const agent = await tested(
      main,
      { peer: { effect: "external_write", answer: () => ({ risk: 1 }) } },
      { policy: { rules } },
    );
    expect((await agent.send({ cents: 5 })).outcome).toBe("completed");
    const held = await agent.send({ cents: 500 });
    expect(held.approval).toMatchObject({ class: "external_write", args: { peer: "peer", input: { cents: 500 } } });
    expect((await held.approve()).outcome).toBe("completed");
  });

  it("makes one task at the peer, and passes one answer, wherever the server dies", async () => {
    const seen = [];
    const answer = (_, { answers, ask }) =>
      seen.push(answers.length) && answers.length > 0 ? { risk: 1 } : ask("Sure?");
    const scenario = async (agent) => {
      seen.length = 0;
      expect((await (await agent.send()).answer("yes")).data).toEqual({ risk: 1 });
      expect(seen).toEqual([0, 1]);
    };
    const options = { peers: { peer: { effect: "write", answer } }, replay: false };
    const { crashes } = await crashTest(agentOf({ main: asking({}, WRITES) }), scenario, options);
    expect(new Set(crashes.flatMap(({ outcomes }) => outcomes))).toEqual(new Set(["completed"]));
  });
});
