// Follows docs/tutorial.md in the current folder: writes its files, runs its commands and looks for its output.
import assert from "node:assert/strict";
import { freePort } from "../../test/support/postgres.js";
import { blocksIn, readPage, writeBlock } from "./pages.js";
import { run, start, until } from "./processes.js";

export async function followTutorial({ afterInstall }) {
  let page = readPage("tutorial.md");
  // The page's ports may be in use on this machine.
  for (const address of new Set(page.match(/127\.0\.0\.1:\d+/g)))
    page = page.replaceAll(address, `127.0.0.1:${await freePort()}`);

  let server;
  let approval;
  async function type(line) {
    console.log(`$ ${line}`);
    if (line.startsWith("cd ")) return process.chdir(line.slice(3));
    if (line.includes("legate serve")) {
      await server?.stop();
      server = await start(line, /^Serving/m);
      return;
    }
    // A reader takes longer than the agent does, and copies the ids from the list.
    if (line.includes("approvals list")) approval = JSON.parse(await until(() => run(`${line} --json`)));
    const output = run(line.replace("APPROVAL_ID", approval?.id).replace("TASK_ID", approval?.taskId));
    if (line.startsWith("npm install")) afterInstall();
    console.log(output);
    return output;
  }

  try {
    let output;
    for (const block of blocksIn(page)) {
      const lines = block.code.trim().split("\n");
      if (block.file) writeBlock(block);
      else if (block.language === "sh") for (const line of lines) output = await type(line);
      else for (const line of lines) assert.ok(output.includes(line), `The last command did not print: ${line}`);
    }
  } finally {
    await server?.stop();
  }
}
