import assert from "node:assert/strict";
import { testAgent } from "legate/testing";
import self from "./greeter-readme.js";
import { end } from "./stage.js";

// README.md: export default agent({

assert.equal((await (await testAgent(self)).send("Ada")).text, "Hello, Ada");
end();
