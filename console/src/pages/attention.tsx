/** Everything that waits for an operator, on one page. */
import type { ComponentChildren } from "preact";
import type { TaskSummary } from "#built/admin/task-summary.js";
import type { TaskPage } from "#built/admin/tasks.js";
import type { DeadLetter } from "#built/push/dead-letters.js";
import { api } from "../api.js";
import { useLoad } from "../load.js";
import { useAdmin } from "../me.js";
import { href, type Place } from "../router.js";
import { Action } from "../ui/action.js";
import { Card, Empty, Load, Page } from "../ui/page.js";
import { Table, type TableProps } from "../ui/table.js";
import { Text } from "../ui/text.js";
import { TaskLink, Time, Who } from "../ui/values.js";
import { FailedReplies } from "./failed-replies.js";
import { MarkCompensated, Settle } from "./owed.js";
import { PauseActions } from "./paused.js";

/** The most rows in one section. Each links to its whole list. */
const ROWS = 10;

async function readLists(signal: AbortSignal) {
  const tasks = (filter: object) => api.get<TaskPage>("tasks", { ...filter, pageSize: ROWS + 1 }, signal);
  const [unknown, uncompensated, paused, { deadLetters }] = await Promise.all([
    tasks({ outcome: "unknown" }),
    tasks({ uncompensated: true }),
    tasks({ paused: "any" }),
    api.get<{ deadLetters: DeadLetter[] }>("dead-letters", {}, signal),
  ]);
  return { unknown: unknown.tasks, uncompensated: uncompensated.tasks, paused: paused.tasks, deadLetters };
}

const TASK_COLUMNS: TableProps<TaskSummary>["columns"] = {
  Task: ({ id }) => <TaskLink id={id} />,
  Skill: ({ skill }) => skill,
  Caller: ({ caller }) => <Who {...caller} />,
  Since: ({ updatedAt }) => <Time at={updatedAt} />,
};

export const Attention = ({ id }: Place) => (id === "replies" ? <FailedReplies /> : <OpenItems />);

function OpenItems() {
  const admin = useAdmin();
  const lists = useLoad(readLists, { key: "", every: 3000 });
  const done = lists.reload;
  const links = (
    <>
      <a href={href("tasks", { show: "TASK_STATE_FAILED" })}>Failed tasks</a>
      <span class="muted">·</span>
      <a href={href("attention/replies")}>Failed replies</a>
    </>
  );
  return (
    <Page title="Needs attention" about="Everything that is waiting for an operator." actions={links}>
      <Load from={lists}>
        {(all) => (
          <>
            <Section
              title="Unknown outcomes"
              about="An effect may or may not have happened. Look in the system that it calls."
              list={href("tasks", { show: "unknown" })}
              rows={all.unknown}
              columns={{ ...TASK_COLUMNS, Actions: admin && (({ id }) => <Settle id={id} done={done} />) }}
            />
            <Section
              title="Compensations owed"
              about="A compensation failed or never ran. Undo the effect by hand."
              list={href("tasks", { show: "uncompensated" })}
              rows={all.uncompensated}
              columns={{ ...TASK_COLUMNS, Actions: admin && (({ id }) => <MarkCompensated id={id} done={done} />) }}
            />
            <Section
              title="Paused tasks"
              about="Each waits until its cause is fixed."
              list={href("tasks", { show: "paused" })}
              rows={all.paused}
              columns={{
                ...TASK_COLUMNS,
                Problem: ({ paused }) => <Text>{paused?.problem ?? ""}</Text>,
                Actions: admin && (({ id, paused }) => paused && <PauseActions id={id} reason={paused.reason} />),
              }}
            />
            <Section
              title="Dead letters"
              about="These webhooks could not be delivered."
              list={href("webhooks")}
              rows={all.deadLetters}
              columns={{
                Task: ({ taskId }) => <TaskLink id={taskId} />,
                Receiver: ({ origin }) => <Text>{origin}</Text>,
                Problem: ({ problem }) => <Text>{problem}</Text>,
                Since: ({ deadAt }) => <Time at={deadAt} />,
                Actions:
                  admin &&
                  (({ id }) => <Action name="push.replay" id={id} title="Deliver these events again?" done={done} />),
              }}
            />
            {Object.values(all).every((rows) => rows.length === 0) && (
              <div class="card">
                <Empty title="Nothing needs attention" />
              </div>
            )}
          </>
        )}
      </Load>
    </Page>
  );
}

interface SectionProps<Row> extends Pick<TableProps<Row>, "rows" | "columns"> {
  title: string;
  about: ComponentChildren;
  /** The address of the whole list. */
  list: string;
}

function Section<Row extends { id: string }>({ title, about, list, rows, columns }: SectionProps<Row>) {
  if (rows.length === 0) return null;
  return (
    <Card title={title} about={about} actions={rows.length > ROWS && <a href={list}>Show all</a>}>
      <Table rows={rows.slice(0, ROWS)} keyOf={({ id }) => id} columns={columns} empty={null} />
    </Card>
  );
}
