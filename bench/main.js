// Measures Legate beside the official SDK. Each file in rows/ is one kind of work, and exports:
//   subjects  by name, a function that takes the options, runs once and resolves with its figures
//   targets   the figures, or their ratios between subjects, that the table judges
//   rounds    optionally, the most rounds that are worth the time
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { basename, join } from "node:path";
import { Argument, InvalidArgumentError, program } from "commander";
import { chart } from "./chart.js";
import { describeProfiles } from "./profile.js";
import { describeLine, describeRun, judge, table } from "./report.js";
import { DIRECTORY } from "./servers/index.js";

const ROWS = readdirSync(join(import.meta.dirname, "rows")).map((file) => basename(file, ".js"));

const atLeast = (least) => (text) => {
  if (!(Number(text) >= least)) throw new InvalidArgumentError(`It must be a number, ${least} or more.`);
  return Number(text);
};

program
  .name("npm run bench --")
  .addArgument(new Argument("[rows...]", "what to measure; all by default").choices(ROWS))
  .option("--seconds <n>", "the length of a run", atLeast(0.1), 5)
  .option("--warmup <n>", "seconds of unmeasured load before it", atLeast(0), 2)
  .option("--rounds <n>", "runs of each subject, whose median counts", atLeast(1), 3)
  .option("--only <name>", "only the subjects whose name starts so, such as legate or peer", "")
  .option("--profile", "write CPU profiles of Legate, and list the hottest functions")
  .option("--chart <file>", "also draw the ratios to the peer, as SVG")
  .option("--directory <path>", "where databases and profiles go", DIRECTORY)
  .parse();

/** Takes the subjects in turn within each round, so that a change in the machine's speed falls on all of them. */
async function measure(row, subjects, options) {
  const runs = {};
  for (let round = 1; round <= options.rounds; round++) {
    for (const [name, run] of Object.entries(subjects).filter(([name]) => name.startsWith(options.only))) {
      const figures = await run(options);
      runs[name] = [...(runs[name] ?? []), figures];
      console.error(`${row}, round ${round}, ${name}: ${describeRun(figures)}`);
    }
  }
  return runs;
}

// Exiting, unlike dying of the signal, also ends the server that is running.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

const options = program.opts();
const lines = [];
for (const row of program.args.length > 0 ? program.args : ROWS) {
  const { subjects, targets, rounds = options.rounds } = await import(`./rows/${row}.js`);
  const profiles = options.profile && join(options.directory, "profiles", row);
  if (profiles) rmSync(profiles, { recursive: true, force: true });
  mkdirSync(profiles ?? options.directory, { recursive: true });

  const runs = await measure(row, subjects, { ...options, profiles, rounds: Math.min(rounds, options.rounds) });
  lines.push(...targets.map((target) => judge(target, runs)));
  if (profiles) console.log(describeProfiles(profiles));
}

const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`;
console.log(
  `\n${table(lines.map(describeLine))}\n\nMedians of ${options.rounds} x ${options.seconds} s on ${machine}.`,
);
if (options.chart) writeFileSync(options.chart, chart(lines));
