// Measures Legate beside its peers. Each file in rows/ is one kind of work, and exports:
//   subjects  by name, a function that takes the options, runs once and resolves with its figures, or with
//             the reason why it was `skipped`
//   targets   the figures, or their ratios between subjects, that the table judges
//   rounds    optionally, the most rounds that are worth the time
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { basename, join } from "node:path";
import { Argument, InvalidArgumentError, program } from "commander";
import { chart } from "./chart.js";
import { describeProfiles } from "./profile.js";
import { describeLine, describeResults, describeRun, judge, table } from "./report.js";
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
  .option("--minute <n>", "the seconds that stand for a minute in endurance and heap", atLeast(1), 60)
  .option("--only <name>", "only the subjects whose name starts so, such as legate or peer", "")
  .option("--profile", "write CPU profiles of Legate, and list the hottest functions")
  .option("--chart <file>", "also draw the ratios to the peer, as SVG")
  .option("--directory <path>", "where databases and profiles go", DIRECTORY)
  .parse();

/** The subjects that were skipped or failed, each with its reason. */
const unmeasured = [];

/**
 * Takes the subjects in turn within each round, so that a change in the machine's speed falls on all of them.
 * A subject that is skipped or fails in any round has no figures.
 */
async function measure(row, subjects, options) {
  const names = Object.keys(subjects).filter((name) => name.startsWith(options.only));
  const runs = Object.fromEntries(names.map((name) => [name, []]));
  function drop(name, reason) {
    delete runs[name];
    unmeasured.push(`${row}, ${name}: ${reason}`);
    console.error(unmeasured.at(-1));
  }
  for (let round = 1; round <= options.rounds; round++) {
    for (const name of Object.keys(runs)) {
      try {
        const figures = await subjects[name](options);
        if (figures.skipped) drop(name, `skipped, because ${figures.skipped}`);
        else {
          runs[name].push(figures);
          console.error(`${Math.round(process.uptime())} s, ${row}, round ${round}, ${name}: ${describeRun(figures)}`);
        }
      } catch (error) {
        console.error(error);
        drop(name, `FAILED: ${error.message.split("\n")[0].slice(0, 200)}`);
        process.exitCode = 1;
      }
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
console.log(`\n${table(lines.map(describeLine))}\n\n${describeResults(lines)}`);
console.log(`Medians of ${options.rounds} x ${options.seconds} s on ${machine}.`);
if (options.minute !== 60) console.log(`In endurance and heap, a minute lasts ${options.minute} s.`);
for (const reason of unmeasured) console.log(reason);
if (options.chart) writeFileSync(options.chart, chart(lines));
