#!/usr/bin/env node
import { subscribe } from "node:diagnostics_channel";
import { setFlagsFromString } from "node:v8";
import type { Invocation } from "./errors.js";
import { createProgram } from "./program.js";

let invocation: Invocation | undefined;
const program = createProgram().hook("preAction", (_program, command) => {
  invocation = { json: command.opts().json, flags: command.options.map(({ long }) => long) };
  // A process cannot exit while V8 optimizes undici's WebAssembly parser, and only a server benefits from that.
  if (["serve", "guard"].includes(command.name())) return;
  // Once a flag has changed, Node's own modules load without their code cache, so this waits for a connection.
  subscribe("undici:client:beforeConnect", () => setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up"));
});

// Write errors are handled in each write's callback. Without a listener, a closed pipe would also crash the process.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  const { reportFailure } = await import("./errors.js");
  process.exitCode = reportFailure(error, invocation);
}
// An agent's file may have opened connections or timers that would keep the process alive.
process.stderr.write("", () => process.exit());
