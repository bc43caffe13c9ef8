import { execFileSync } from "node:child_process";
import { closedLoop } from "../load/loop.js";
import { wrong } from "../load/message.js";
import { LEGATE } from "../servers/index.js";
import { COMMAND } from "../servers/legate.js";

const BARE = "bare node";

function run(args, expected) {
  const output = execFileSync(process.execPath, args, { encoding: "utf8" });
  if (!output.startsWith(expected)) throw wrong(output);
}

const timeOf = (args, expected) => async (options) => {
  const { median } = await closedLoop([() => run(args, expected)], { seconds: options.seconds / 5, warmup: 0.1 });
  return { median };
};

export const subjects = { [LEGATE]: timeOf([COMMAND, "--help"], "Usage: legate"), [BARE]: timeOf(["-e", "0"], "") };

export const targets = [{ work: "legate --help, ms", figure: "median", against: BARE, atMost: 2 }];
