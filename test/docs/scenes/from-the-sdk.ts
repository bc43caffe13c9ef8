import assert from "node:assert/strict";
import { testAgent } from "legate/testing";
import self from "./from-the-sdk.js";
import { end } from "./stage.js";

// frameworks.md: fromExecutor(

assert.equal((await (await testAgent(self)).send("Hello")).statusText, "Hello");
end();
