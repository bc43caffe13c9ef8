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
/** Ten times the work takes 10 times as long in linear time, and 100 times in quadratic. */
const TOO_STEEP = 20;
const [RUNS, PATIENCE_MS] = [5, 400];

const someOf = (flags, all, usual) => new Option(flags).choices(Object.keys(all)).default(usual);
program
  .name("npm run survey --")
  .addArgument(new Argument("[cases...]", "what to time; all by default").choices(Object.keys(cases)))
  .addOption(someOf("--stores <names...>", STORES, Object.keys(STORES)))
  .addOption(someOf("--through <names...>", interfaces, ["JSON-RPC"]))
  .option("--scale <factor>", "multiply every size by this", Number, 1)
  .option("--profile", "take the servers' CPU profiles, and print their hottest functions")
  .parse();
const { stores, through, scale, profile } = program.opts();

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
async function cellsOf(work, via) {
  const size = work.size * scale;
  // The first timing only warms the server up.
  await measure(work, via, size, PATIENCE_MS / 2);
  const [small, large] = [await measure(work, via, size), await measure(work, via, size * 10)];
  return [pair(small.wall, large.wall), pair(small.cpu, large.cpu)];
}

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
mkdirSync(DIRECTORY, { recursive: true });
const profiles = profile && mkdtempSync(join(DIRECTORY, "profiles-"));

const chosen = (program.args.length > 0 ? program.args : Object.keys(cases)).map((name) => cases[name]);
const agentOf = ({ agent = "main" }) => join(import.meta.dirname, `agents/${agent}.js`);
const lines = new Map(
  chosen.map((work) => [work, { Work: work.work, Sizes: pair(work.size * scale, work.size * scale * 10) }]),
);

/** Adds the two columns of one interface on one store. Each agent gets a server of its own. */
async function survey(store, name) {
  const heading = through.length > 1 ? `${name}, ${store}` : store;
  const fill = (work, [wall, cpu]) => Object.assign(lines.get(work), { [heading]: wall, [`${heading}: CPU`]: cpu });
  for (const agent of new Set(chosen.map(agentOf))) {
    await interfaces[name]({ onStore: STORES[store], agent }, async (via) => {
      for (const work of chosen.filter((work) => agentOf(work) === agent)) {
        const cells = work.needs.every((need) => via[need]) ? await cellsOf(work, via) : ["", ""];
        fill(work, cells);
        if (cells[0]) console.error(`${name}, ${store}, ${work.work}: ${cells.filter(Boolean).join(", CPU ")}`);
      }
    })({ directory: DIRECTORY, profiles });
  }
}

for (const name of through) for (const store of stores) await survey(store, name);
console.log(table([...lines.values()]));
if (profiles) console.log(`\n${describeProfiles(profiles)}`);
