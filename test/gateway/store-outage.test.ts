import { expect, onTestFinished, test, vi } from "vitest";
import { PeerRegistry } from "../../src/peers/registry.js";
import { A2AError } from "../../src/protocol/errors.js";
import { endOf, guarded } from "../support/upstream.js";

/** Fails the next read of a peer's status as the store does in an outage. */
function failNextRead() {
  const connect = vi.spyOn(PeerRegistry.prototype, "connect");
  onTestFinished(() => connect.mockRestore());
  return connect.mockRejectedValueOnce(new A2AError("UNAVAILABLE", "The store is unavailable"));
}

test("a message waits out an outage of the store, and reaches the agent once", async () => {
  const { upstream, caller } = await guarded({ effect: "write" });
  failNextRead();
  expect(endOf(await caller.send("hi"))).toEqual(["COMPLETED", "completed"]);
  expect(upstream.requests).toHaveLength(1);
});

test("a task that reattaches waits out an outage of the store", async () => {
  const { upstream, caller } = await guarded({ effect: "write", card: { capabilities: { streaming: false } } });
  const { id } = await caller.send("sign in");
  const connect = failNextRead();
  const task = await caller.send({ taskId: id, text: "signed in" });
  expect(connect.mock.settledResults[0].type).toBe("rejected");
  expect(endOf(task)).toEqual(["COMPLETED", "completed"]);
  expect(upstream.requests).toHaveLength(2);
});
