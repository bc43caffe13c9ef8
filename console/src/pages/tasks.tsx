import type { TaskSummary } from "#built/admin/task-summary.js";
import type { TaskPage } from "#built/admin/tasks.js";
import { dateTime, duration } from "../format.js";
import { aScreenOf, usePages } from "../load.js";
import { useAdmin, useMe } from "../me.js";
import { href, type Place } from "../router.js";
import { Choice, Search } from "../ui/fields.js";
import { Empty, Load, More, Page } from "../ui/page.js";
import { Table } from "../ui/table.js";
import { EffectTag, TaskBadge, TaskLink, Time, Who } from "../ui/values.js";
import { RetryMatching } from "./retry.js";

/** States and outcomes, in one list. */
const STATE_FILTERS = {
  "": "Any state",
  none: "Open",
  TASK_STATE_WORKING: "Working",
  TASK_STATE_INPUT_REQUIRED: "Input required",
  TASK_STATE_AUTH_REQUIRED: "Approval or sign-in required",
  paused: "Paused",
  restored: "Open during a restore",
  completed: "Completed",
  TASK_STATE_FAILED: "Failed",
  failed_after_effect: "Failed after effect",
  unknown: "Outcome unknown",
  uncompensated: "Compensation owed",
  rejected: "Rejected",
  canceled: "Canceled",
};

function filterFor(show: string | undefined): Record<string, string | undefined> {
  if (show === "paused") return { paused: "any" };
  if (show === "restored" || show === "uncompensated") return { [show]: "true" };
  return { [show?.startsWith("TASK_STATE_") ? "state" : "outcome"]: show };
}

export const elapsed = ({ createdAt, updatedAt, outcome }: TaskSummary): number =>
  (outcome ? Date.parse(updatedAt) : Date.now()) - Date.parse(createdAt);

export function Tasks({ query: { q, skill, show } }: Place) {
  const { skills } = useMe().agent;
  const query = { q, skill, ...filterFor(show) };
  const pages = usePages<TaskPage>("tasks", {
    query,
    enough: aScreenOf("tasks"),
    every: 2000,
  });
  const showsFailed = show === "TASK_STATE_FAILED" || show === "failed_after_effect";
  const retry = useAdmin() && showsFailed && <RetryMatching query={query} done={pages.reload} />;
  const searchedTo = pages.data?.at(-1)?.searchedTo;
  const empty =
    q || skill || show || searchedTo ? (
      <Empty title={searchedTo ? "No recent task matches" : "No task matches"}>
        <a href={href("tasks")}>Clear the filters</a>
      </Empty>
    ) : (
      <Empty title="No tasks yet">
        Send one from the <a href={href("playground")}>playground</a>.
      </Empty>
    );
  return (
    <Page title="Tasks" about="Newest first. The list keeps itself up to date." actions={retry}>
      <search class="filters">
        <Search name="q" label="Task id, context id, agent or user" value={q} />
        <Choice name="show" label="State" value={show} options={STATE_FILTERS} />
        <Choice
          name="skill"
          label="Skill"
          value={skill}
          options={{ "": "Any skill", ...Object.fromEntries(skills.map((id) => [id, id])) }}
        />
      </search>
      <Load from={pages}>
        {(data) => (
          <div class="card compact">
            <Table
              rows={data.flatMap(({ tasks }) => tasks)}
              keyOf={({ id }) => id}
              columns={{
                Task: ({ id }) => <TaskLink id={id} />,
                State: (task) => <TaskBadge {...task} />,
                Skill: ({ skill, effect }) => (
                  <>
                    {skill} <EffectTag effect={effect} />
                  </>
                ),
                Caller: ({ caller }) => <Who {...caller} />,
                Arrived: ({ createdAt }) => <Time at={createdAt} />,
                Duration: (task) => <span class="amount">{duration(elapsed(task))}</span>,
              }}
              empty={empty}
            />
          </div>
        )}
      </Load>
      <More of={pages}>{searchedTo && `Searched back to ${dateTime(searchedTo)}.`}</More>
    </Page>
  );
}
