// Times each kind of work through each interface, on each store, at one size and at ten times it.
import { mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { Argument, Option, program } from "commander";
import { median } from "../load/loop.js";
import { describeProfiles } from "../profile.js";
import { format, table } from "../report.js";
import { cluster } from "../servers/cluster.js";
import { DIRECTORY } from "../servers/index.js";
import { legate } from "../servers/legate.js";
import { cases } from "./cases/index.js";
import { interfaces } from "./interfaces/index.js";

const STORES = { SQLite: legate, PostgreSQL: (settings) => cluster(1, settings) };
/** By default, JSON-RPC gets every case, and each other interface those in which its own code does much of the work. */
const USUAL = {
  REST: ["tiny", "large"],
  gRPC: ["tiny", "large", "chunks"],
  0.3: ["tiny", "chunks"],
  TLS: ["tiny"],
  Gateway: ["tiny", "large", "chunks", "asks"],
  Delegation: ["delegations", "asks"],
  useChat: ["chunks", "inbox", "model-loop"],
  MCP: ["tiny", "asks"],
  Command: ["large", "retry-tasks"],
  Console: ["list"],
};
/** Ten times the work takes 10 times as long in linear time, and 100 times in quadratic. */
const TOO_STEEP = 20;
const [RUNS, PATIENCE_MS] = [5, 250];

const someOf = (flags, all, usual) => new Option(flags).choices(Object.keys(all)).default(usual);
program
  .name("npm run survey --")
  .addArgument(
    new Argument("[cases...]", "what to time, over JSON-RPC unless --through is given").choices(Object.keys(cases)),
  )
  .addOption(someOf("--stores <names...>", STORES, Object.keys(STORES)))
  .addOption(someOf("--through <names...>", interfaces))
  .option("--every", "time every case that an interface can do, and not only its usual ones")
  .option("--scale <factor>", "multiply every size by this", Number, 1)
  .option("--profile", "take the servers' CPU profiles, and print their hottest functions")
  .parse();
const { stores, through, every, scale, profile } = program.opts();

/** The median wall time and processor time of a few runs, or of as many as begin within `patience` milliseconds. */
async function measure({ prepare, once }, via, size, patience = PATIENCE_MS) {
  const [walls, cpus, cleanUps] = [[], [], []];
  const deadline = performance.now() + patience;
  let work;
  do {
    if (!(once && work)) work = await prepare(via, size, (cleanUp) => cleanUps.push(cleanUp));
    const cpu = await via.cpuTime?.();
    const start = performance.now();
    await work();
    walls.push(performance.now() - start);
    cpus.push((await via.cpuTime?.()) - cpu);
  } while (walls.length < RUNS && performance.now() < deadline);
  for (const cleanUp of cleanUps) await cleanUp();
  return { wall: median(walls), cpu: median(cpus) };
}

const pair = (small, large) =>
  Number.isNaN(small) ? "" : `${format(small)} / ${format(large)}${large > small * TOO_STEEP ? " STEEP" : ""}`;

/** Returns the two cells of a case: its wall times, and the server's processor times. */
async function cellsOf(work, via, size) {
  // The first timing only warms the server up.
  await measure(work, via, size, PATIENCE_MS / 2);
  const [small, large] = [await measure(work, via, size), await measure(work, via, size * 10)];
  return [pair(small.wall, large.wall), pair(small.cpu, large.cpu)];
}

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
mkdirSync(DIRECTORY, { recursive: true });
const profiles = profile && mkdtempSync(join(DIRECTORY, "profiles-"));

const named = program.args.length > 0 ? program.args : undefined;
const agentOf = ({ agent = "main" }) => join(import.meta.dirname, `agents/${agent}.js`);
/** The table's lines, by interface and case. */
const lines = new Map();

/** Fills the two columns of one store for one interface. Each agent gets a server of its own. */
async function survey(store, name) {
  const chosen = (named ?? (every ? undefined : USUAL[name]) ?? Object.keys(cases)).map((key) => cases[key]);
  for (const agent of new Set(chosen.map(agentOf))) {
    await interfaces[name]({ onStore: STORES[store], agent }, async (via) => {
      for (const work of chosen.filter((work) => agentOf(work) === agent && work.needs.every((need) => via[need]))) {
        const size = Math.ceil(work.size * scale);
        const [wall, cpu] = await cellsOf(work, via, size);
        const key = `${name}, ${work.work}`;
        const line = lines.get(key) ?? { Through: name, Work: work.work, Sizes: pair(size, size * 10) };
        lines.set(key, { ...line, [store]: wall, [`${store}: CPU`]: cpu });
        console.error(`${store}, ${key}: ${wall}${cpu && `, CPU ${cpu}`}`);
      }
    })({ directory: DIRECTORY, profiles });
  }
}

for (const name of through ?? (named ? ["JSON-RPC"] : ["JSON-RPC", ...Object.keys(USUAL)]))
  for (const store of stores) await survey(store, name);
console.log(lines.size > 0 ? table([...lines.values()]) : "These interfaces can do none of these cases.");
if (profiles) console.log(`\n${describeProfiles(profiles)}`);
