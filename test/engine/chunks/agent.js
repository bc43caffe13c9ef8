// An agent that streams what its message's script says. As a module's default export, it stops for good at "hold".
import { setImmediate as nextTurn } from "node:timers/promises";
import { agent, skill } from "legate";

/** The last chunk before a script holds. */
export const HOLDING = "holding";

/** The artifacts that a script writes to, with their options. */
export const ARTIFACTS = {
  plain: {},
  page: { mediaType: "text/markdown", description: "A page" },
  table: { mediaType: "text/csv", filename: "table.csv" },
};

/** Lets the ledger take what was sent so far, so that what follows is in a later write. */
const endWrite = () => nextTurn().then(nextTurn);

async function play(script, task, emit, hold) {
  for (const [index, { kind, to, text, repeat = 1, count = 1 }] of script.entries()) {
    if (kind === "chunk") for (let sent = 0; sent < count; sent++) await emit[to](text.repeat(repeat));
    else if (kind === "progress") await task.progress(`At ${index}`);
    else if (kind === "step") await task.step(`step ${index}`, () => index);
    else if (kind === "pause") await endWrite();
    else {
      // Whatever came before, the first chunk after the progress finds or opens a buffer, and the others go into it.
      await emit.plain("soon ");
      await task.progress("About to hold");
      for (const last of ["to ", "be ", HOLDING]) await emit.plain(last).then(endWrite);
      await hold(task.id);
    }
  }
}

export function scriptedAgent(hold) {
  async function run(json, task) {
    const script = JSON.parse(json);
    const [emit, streams] = [{}, []];
    let finish;
    const finished = new Promise((resolve) => {
      finish = resolve;
    });
    for (const [name, options] of Object.entries(ARTIFACTS)) {
      await new Promise((opened) => {
        const produce = (context) => {
          emit[name] = context.emit;
          opened();
          return finished;
        };
        streams.push(task.stream(name, produce, options));
      });
    }
    await play(script, task, emit, hold);
    finish();
    await Promise.all(streams);
  }
  const skills = { play: skill({ description: "Plays a script", effect: "read", run }) };
  return agent({ name: "Scripted", description: "Streams a script", version: "1.0.0", skills });
}

export default scriptedAgent(() => new Promise(() => {}));
