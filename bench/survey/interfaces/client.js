import { connect } from "legate/client";
import { bearing } from "./token.js";

export const CLIENT_OPTIONS = { maxBytes: 64e6, retries: 0 };

/** What every interface to a Legate agent can do, unless it says otherwise. */
export const TRAITS = {
  repeats: true,
  takesLarge: true,
  takesParts: true,
  authenticates: true,
  journals: true,
  answers: true,
  converses: true,
};

/** Gives `use` Legate's client as an interface, and closes it afterwards. */
export async function withClient(url, options, use) {
  const client = await connect(url, { ...CLIENT_OPTIONS, ...options });
  const send = (parts, { token, ...options } = {}) =>
    client.send(parts, { headers: bearing(token), onQuestion: () => "1", ...options });
  const watch = (id, token) => client.watch(id, { headers: bearing(token) }).result();
  const via = {
    ...TRAITS,
    send,
    watch,
    async stream(parts, { token, contextId, onApproval } = {}) {
      const stream = client.stream(parts, { contextId, headers: bearing(token) });
      for await (const { statusUpdate, task } of stream) {
        const id = (statusUpdate ?? task)?.metadata?.legate?.approval?.id;
        if (id) await onApproval(id);
      }
      return stream.result();
    },
    async followUp(parts, texts) {
      const { task } = await send(parts, { returnImmediately: true });
      for (const text of texts) await send(text, { taskId: task.id, returnImmediately: true });
      return watch(task.id);
    },
    async list(token) {
      let count = 0;
      for await (const _task of client.list({ pageSize: 100 }, { headers: bearing(token) })) count++;
      return count;
    },
  };
  try {
    return await use({ ...via, direct: via });
  } finally {
    await client.close();
  }
}
