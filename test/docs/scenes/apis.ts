import assert from "node:assert/strict";
import { testAgent } from "legate/testing";
import { agentOf, end } from "./stage.js";

let requests = 0;
const geocoder = {
  find(address: string) {
    if (++requests === 1) throw Object.assign(new Error("Too many requests"), { status: 429 });
    return address.toUpperCase();
  },
};

// apis.md: export const locate

await using maps = await testAgent(agentOf({ locate }));
assert.deepEqual([(await maps.send(["north", "south"])).data, requests], [["NORTH", "SOUTH"], 3]);

end();
