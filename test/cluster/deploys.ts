/** Deploys of changed code, each under orders that have had their effect and wait for an answer. */
import { setTimeout as sleep } from "node:timers/promises";
import { isTerminal } from "legate/client";
import { latch } from "../support/server.js";

const ORDERS = 4;

/** `aim` resolves at the moment to restart. What each version changes is described in agent.js. */
export function deployFaults(cluster, { load, aim }) {
  const { deploy, onDeployedCode } = cluster;
  let minor = 0;
  const versions = () => ({ current: `1.${minor}.0`, renamed: `1.${minor}.1` });

  /** Starts orders, and resolves once they wait. Their callers hold back their answers until `answer` is called. */
  async function placeOrders(expected) {
    const answering = latch();
    const waiting = [];
    const ended = [];
    const place = (resolve) => {
      const beforeAnswer = (order) => {
        waiting.push(order);
        resolve();
        return answering;
      };
      const plan = { skill: "order", cancelAfter: undefined, beforeAnswer, ...expected };
      ended.push(load.start(plan).then(resolve));
    };
    await Promise.all(Array.from({ length: ORDERS }, () => new Promise(place)));
    const finish = () => {
      answering.open();
      return Promise.all(ended);
    };
    return { waiting, answer: answering.open, finish };
  }

  /** Orders that began on `previous` must end on it, since `version` has another name for their effect. */
  async function deployBeside({ version, previous, effect }, signal) {
    const orders = await onDeployedCode(() => placeOrders({ endsOn: previous, effects: [effect] }));
    await aim();
    await deploy({ version, previous }, signal);
    await onDeployedCode(orders.finish);
  }

  return {
    async "safe deploy"() {
      const version = `1.${++minor}.0`;
      const orders = await placeOrders({ endsOn: version });
      await aim();
      await deploy({ version }, "SIGKILL");
      await onDeployedCode(orders.finish);
    },
    async "deploy and rollback"() {
      const { current, renamed } = versions();
      const orders = await placeOrders({ pauses: true });
      await aim();
      await deploy({ version: renamed }, "SIGKILL");
      await onDeployedCode(() => {
        orders.answer();
        // An order that never pauses is reported by its own check.
        return Promise.allSettled(orders.waiting.map(untilPausedOrEnded));
      });
      await deploy({ version: current }, "SIGTERM");
      await orders.finish();
    },
    async "deploy with --previous"() {
      const { current, renamed } = versions();
      await deployBeside({ version: renamed, previous: current, effect: "charge" }, "SIGTERM");
      await deployBeside({ version: current, previous: renamed, effect: "bill" }, "SIGKILL");
    },
  };
}

async function untilPausedOrEnded({ owner, id }) {
  for (; ; await sleep(50)) {
    const { status, metadata } = await owner.call("GetTask", { id });
    if (metadata?.legate?.paused || isTerminal(status.state)) return;
  }
}
