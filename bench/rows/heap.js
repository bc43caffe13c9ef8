import { join } from "node:path";
import { floodWithLargeRequests, HEAP_FLAG } from "../load/large-requests.js";
import { LEGATE, onServer } from "../servers/index.js";
import { legate } from "../servers/legate.js";

const start = legate({ agent: join(import.meta.dirname, "../programs/isolation-agent.js"), nodeFlags: [HEAP_FLAG] });

/** If the process dies, the requests fail and end the benchmark. */
async function measure({ port, callers }, { minute }) {
  const [flooder, quiet] = callers.map(({ authorization }) => authorization);
  const seen = await floodWithLargeRequests({ url: `http://127.0.0.1:${port}`, flooder, quiet, seconds: minute });
  const accepted = (statuses) => statuses.filter((status) => status === 200).length;
  return {
    largeSent: seen.flooder.length,
    largeAccepted: accepted(seen.flooder),
    quietSent: seen.quiet.length,
    quietServed: (100 * accepted(seen.quiet)) / seen.quiet.length,
    longestWait: seen.longestWait,
  };
}

export const rounds = 1;

export const subjects = { [LEGATE]: onServer(start, measure) };

const during = "during a minute of the largest requests under a 512 MB heap";
export const targets = [
  { work: `Percent of another tenant's sends served ${during}`, figure: "quietServed", atLeast: 100 },
  { work: "The longest of them, in ms", figure: "longestWait" },
];
