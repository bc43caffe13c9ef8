#!/usr/bin/env node
import type { Invocation } from "./errors.js";
import { createProgram } from "./program.js";

let invocation: Invocation | undefined;
const program = createProgram().hook("preAction", async (_program, command) => {
  invocation = { json: command.opts().json, flags: command.options.map(({ long }) => long) };
  // A process cannot exit while V8 optimizes undici's WebAssembly parser, and only a server benefits from that.
  if (["serve", "guard"].includes(command.name())) return;
  (await import("node:v8")).setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");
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
