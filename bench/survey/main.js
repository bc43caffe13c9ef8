// Times each kind of work through each interface, on each store, at one size and at ten times it.
import { mkdirSync } from "node:fs";
import { Argument, Option, program } from "commander";
import { median } from "../load/loop.js";
import { format, table } from "../report.js";
import { cluster } from "../servers/cluster.js";
import { DIRECTORY } from "../servers/index.js";
import { legate } from "../servers/legate.js";
import { cases } from "./cases.js";
import { interfaces } from "./interfaces.js";

const STORES = { SQLite: legate, PostgreSQL: (settings) => cluster(1, settings) };
/** Ten times the work takes 10 times as long in linear time, and 100 times in quadratic. */
const TOO_STEEP = 20;
const [RUNS, PATIENCE_MS] = [5, 1000];

const someOf = (flags, all) => new Option(flags).choices(Object.keys(all)).default(Object.keys(all), "all");
program
  .name("npm run survey --")
  .addArgument(new Argument("[cases...]", "what to time; all by default").choices(Object.keys(cases)))
  .addOption(someOf("--stores <names...>", STORES))
  .addOption(someOf("--through <names...>", interfaces))
  .parse();

/** The median of a few runs, in milliseconds, or of as many as begin within a second. */
async function timeOf({ prepare, once }, via, size) {
  const times = [];
  let work;
  while (times.length < RUNS && times.reduce((sum, time) => sum + time, 0) < PATIENCE_MS) {
    if (!(once && work)) work = await prepare(via, size);
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return median(times);
}

async function cell(work, via) {
  if (!via[work.needs]) return "";
  // The first timing only warms the server up.
  await timeOf(work, via, work.size);
  const [small, large] = [await timeOf(work, via, work.size), await timeOf(work, via, work.size * 10)];
  return `${format(small)} / ${format(large)}${large > small * TOO_STEEP ? " STEEP" : ""}`;
}

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
mkdirSync(DIRECTORY, { recursive: true });

const { stores, through } = program.opts();
const chosen = (program.args.length > 0 ? program.args : Object.keys(cases)).map((name) => cases[name]);
for (const store of stores) {
  const lines = chosen.map(({ work, size }) => ({ Work: work, Sizes: `${format(size)} / ${format(size * 10)}` }));
  for (const name of through) {
    await interfaces[name](STORES[store], async (via) => {
      for (const [index, work] of chosen.entries()) {
        lines[index][name] = await cell(work, via);
        if (lines[index][name]) console.error(`${store}, ${name}, ${work.work}: ${lines[index][name]}`);
      }
    })({ directory: DIRECTORY });
  }
  console.log(`\nMilliseconds on ${store}:\n\n${table(lines)}`);
}
