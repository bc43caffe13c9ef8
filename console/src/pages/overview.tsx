import type { Overview as Figures, TaskTally } from "#built/admin/overview.js";
import { dateTime, duration, number, plural, unitOf } from "../format.js";
import { usePages } from "../load.js";
import { href, type Place } from "../router.js";
import { Chart } from "../ui/chart.js";
import { Choice } from "../ui/fields.js";
import { Card, Empty, Load, More, Page } from "../ui/page.js";
import { Table } from "../ui/table.js";
import { FailedReplyCount } from "./failed-replies.js";
import { FlaggedTasks } from "./paused.js";
import { failuresOf, quantile, sum, totalOf } from "./tallies.js";

const RANGES = { "5m": "Last 5 minutes", "1h": "Last hour", "24h": "Last 24 hours", "7d": "Last 7 days" };

const OUTCOMES: [name: string, colour: string, count: (tally: TaskTally) => number | undefined][] = [
  ["Completed", "good", ({ outcomes }) => outcomes.completed],
  ["Rejected or canceled", "plain", ({ outcomes }) => (outcomes.rejected ?? 0) + (outcomes.canceled ?? 0)],
  ["Failed", "bad", failuresOf],
  ["Not ended", "busy", ({ outcomes }) => outcomes.none],
];

function latency(tally: TaskTally, share: number): string {
  const ms = quantile(tally, share);
  return ms === undefined ? "—" : duration(ms);
}

function completion({ outcomes, durations }: TaskTally): string {
  const ended = totalOf(durations);
  // Rounded down, so that 100% means all.
  return ended ? `${Math.floor(((outcomes.completed ?? 0) / ended) * 1000) / 10}%` : "—";
}

export function Overview({ query: { range = "1h" } }: Place) {
  const pages = usePages<Figures>("overview", { query: { range }, enough: () => false, every: 5000 });
  return (
    <Page
      title="Overview"
      about="Your tenant's tasks, by the time they arrived."
      actions={<Choice name="range" label="Time range" value={range} options={RANGES} />}
    >
      <Load from={pages}>{(data) => <Summary pages={data} />}</Load>
      <More of={pages} label="Count further back">
        Counted back to {dateTime(pages.data?.at(-1)?.since ?? 0)}.
      </More>
    </Page>
  );
}

function Summary({ pages }: { pages: Figures[] }) {
  const { from, step, open, flagged = {}, buckets: first } = pages[0] as Figures;
  const { since } = pages.at(-1) as Figures;
  const buckets = first.map((_, index) => sum(pages.map((page) => page.buckets[index])));
  const all = sum(buckets);
  const total = totalOf(all.outcomes);
  const minutes = (from + step * buckets.length - since) / 60_000;
  const ids = [...new Set(pages.flatMap(({ skills }) => Object.keys(skills)))].sort();
  const skills = ids.map((id) => ({ id, tally: sum(pages.map(({ skills }) => skills[id])) }));

  const clock = { hour: "2-digit", minute: "2-digit", weekday: step > 600_000 ? "short" : undefined } as const;
  const axis = {
    times: buckets.map((_, index) => new Date(from + index * step).toLocaleString(undefined, clock)),
    unread: Math.floor((since - from) / step),
  };
  const { states = {}, unknown = 0, exact } = open ?? {};
  const atLeast = (count: number) => `${number(count)}${exact ? "" : "+"}`;
  const waiting = (states.TASK_STATE_INPUT_REQUIRED ?? 0) + (states.TASK_STATE_AUTH_REQUIRED ?? 0);
  const percentile = (name: string, colour: string, share: number) => ({
    name,
    colour,
    values: buckets.map((bucket) => quantile(bucket, share)),
  });

  return (
    <>
      <FlaggedTasks counts={flagged} />
      <FailedReplyCount counts={pages[0]?.failedReplies} />
      <div class="figures">
        <Figure
          name="Tasks"
          value={number(total)}
          note={`${number(Number((total / minutes).toPrecision(2)))} a minute`}
          to={href("tasks")}
        />
        <Figure
          name="Completed"
          value={completion(all)}
          note={`${number(failuresOf(all))} failed`}
          to={href("tasks", { show: "TASK_STATE_FAILED" })}
        />
        <Figure name="Median duration" value={latency(all, 0.5)} note={`95% within ${latency(all, 0.95)}`} />
        <Figure
          name="Open now"
          value={atLeast(totalOf(states))}
          note={`${atLeast(waiting)} waiting on someone`}
          to={href("tasks", { show: "none" })}
        />
        <Figure
          name="Unknown outcomes"
          value={atLeast(unknown)}
          note={unknown ? "Someone must look" : "Nothing to settle"}
          to={href("tasks", { show: "unknown" })}
          alarming={unknown > 0}
        />
      </div>
      <div class="pair">
        <Card title="Rate and outcomes" about={`Tasks per ${duration(step)}`}>
          <Chart
            {...axis}
            stacked
            summary={`${plural(total, "task")}, of which ${number(failuresOf(all))} failed`}
            format={number}
            series={OUTCOMES.map(([name, colour, count]) => ({ name, colour, values: buckets.map(count) }))}
          />
        </Card>
        <Card title="Latency" about="From arrival to end, waits included">
          <Chart
            {...axis}
            summary={`The median is ${latency(all, 0.5)}, and the 95th percentile ${latency(all, 0.95)}`}
            format={duration}
            unitOf={(ms) => unitOf(ms)[1]}
            series={[percentile("95th percentile", "faint", 0.95), percentile("Median", "accent", 0.5)]}
          />
        </Card>
      </div>
      <Card title="Skills">
        <Table
          rows={skills}
          keyOf={({ id }) => id}
          columns={{
            Skill: ({ id }) => <a href={href("tasks", { skill: id })}>{id}</a>,
            Tasks: ({ tally }) => number(totalOf(tally.outcomes)),
            Completed: ({ tally }) => completion(tally),
            Failed: ({ tally }) => number(failuresOf(tally)),
            Median: ({ tally }) => latency(tally, 0.5),
            "95th percentile": ({ tally }) => latency(tally, 0.95),
          }}
          empty={
            <Empty title="No tasks in this time">
              Send one from the <a href={href("playground")}>playground</a>.
            </Empty>
          }
        />
      </Card>
    </>
  );
}

function Figure({
  name,
  value,
  note,
  to,
  alarming,
}: {
  name: string;
  value: string;
  note: string;
  to?: string;
  alarming?: boolean;
}) {
  const Tag = to ? "a" : "div";
  return (
    <Tag class={alarming ? "figure alarming" : "figure"} href={to}>
      <span>{name}</span>
      <strong>{value}</strong>
      <small>{note}</small>
    </Tag>
  );
}
