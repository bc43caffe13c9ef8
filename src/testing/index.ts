/** The `legate/testing` entry point: runs an agent inside a unit test, under any test framework. */
export { type Crash, type CrashReport, CrashTestError, crashTest } from "./crash-test.js";
export type { PeerRequest, StandIn } from "./peer-stubs.js";
export type { SendOptions } from "./send.js";
export { type TestAgent, testAgent } from "./test-agent.js";
export type { TestCaller } from "./test-caller.js";
export type { LogRecord, TestOptions } from "./test-host.js";
export type { TestTask } from "./test-task.js";
export type { ToolStandIn } from "./tool-stubs.js";
