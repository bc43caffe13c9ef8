// Serves the purchase example on several stores at once. Once armed, each server stands still at its chosen commit, as
// if it had died there, and the parent kills the process when all of them have.
import { createJiti } from "jiti";
import { startServer } from "../../../dist/server/serve.js";

const jiti = createJiti(import.meta.url);
const { purchasing } = await jiti.import("../../../examples/purchase/agent.ts");
const { shopAt } = await jiti.import("../../../examples/purchase/shop.ts");

const changesTask = (write) => write.some((change) => change.statement?.table === "tasks");

async function serve({ config, shop, recovery, when }, lane) {
  let left = Number.POSITIVE_INFINITY;
  process.on("message", ({ commit }) => {
    left = commit;
  });
  const intercept = (database) => {
    const commit = database.commit.bind(database);
    database.commit = async (batch) => {
      if (!batch.some(changesTask) || --left > 0) return commit(batch);
      if (when === "after") await commit(batch);
      process.send({ stuck: lane });
      return new Promise(() => {});
    };
    return database;
  };
  return (await startServer(purchasing(shopAt(shop), recovery), config, { intercept })).url;
}

const urls = await Promise.all(JSON.parse(process.argv[2]).map(serve));
process.on("message", () => process.send({ armed: true }));
process.on("disconnect", () => process.exit(1));
process.send({ urls });
