/** The lines that say what a run covered. */
import { AGENTS } from "./cluster.js";

export function summarize({ tasks, outages, warnings }) {
  const longest = (spans) => `${(spans.reduce((most, span) => Math.max(most, span), 0) / 1000).toFixed(1)} s`;
  const outcomes = (what, wanted) => {
    const some = tasks.filter(({ plan }) => wanted(plan));
    return `${some.length} ${what}: ${tally(some, "outcome")}`;
  };
  const streams = tasks.filter(({ plan, id }) => plan.tokens && id);
  const interrupted = streams.filter(({ began, ended }) => outages.some(({ from, to }) => from < ended && began < to));
  const rewound = tasks.filter((task) => task.afterRestore);
  return [
    `outages: ${tally(outages, "kind")}`,
    `the longest outage took ${longest(outages.map(({ from, to }) => to - from))}`,
    `the longest task took ${longest(tasks.map(({ began, ended = began }) => ended - began))}`,
    `warnings: ${tally(warnings, "msg")}`,
    outcomes("tasks", () => true),
    outcomes("streamed from the hosted agent", ({ tokens, caller }) => tokens && caller.agent === AGENTS.hosted),
    outcomes("went to the upstream that streams", ({ caller }) => caller.agent === AGENTS.streaming),
    outcomes("went to the upstream that is polled", ({ caller }) => caller.agent === AGENTS.polled),
    `${interrupted.length} of those ${streams.length} streams were open during an outage`,
    outcomes("waited through a deploy", ({ skill }) => skill === "order"),
    `${rewound.length} met a restore: ${tally(rewound, "afterRestore")}`,
  ];
}

function tally(items, key) {
  const counts = new Map();
  for (const { [key]: name = "lost" } of items) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, count]) => `${count} ${name}`).join(", ") || "none";
}
