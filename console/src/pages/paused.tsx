/** The tasks that need an operator, and what the operator can do about them. */
import type { PauseSummary, TaskSummary } from "#built/admin/task-summary.js";
import type { FlagCounts } from "#built/store/flags.js";
import { number, plural } from "../format.js";
import { may, useMe } from "../me.js";
import { href } from "../router.js";
import { Action } from "../ui/action.js";
import { Card } from "../ui/page.js";
import { Text } from "../ui/text.js";
import { Facts, Time } from "../ui/values.js";

type Reason = PauseSummary["reason"];

const TITLES: Record<Reason, string> = {
  diverged: "Paused: the code no longer takes this task's path",
  version: "Paused: no server has this task's version",
  restored: "Paused: the store was restored",
  crashing: "Paused: the server keeps stopping while it runs",
};

const RESUMING: Record<Reason, string> = {
  diverged:
    "The handler runs again on the code that is served now, and repeats no effect. If that code still differs, the task pauses again.",
  version: "The task runs if a server now has its version. Otherwise it pauses again.",
  restored:
    "Every effect that the timeline does not show will be treated as never tried, and will run. If one did happen before the restore, it happens twice. Look in the other system first.",
  crashing: "The handler runs again. If the cause is still there, it will stop a server several more times.",
};

export function Paused({ task, pause }: { task: TaskSummary; pause: PauseSummary }) {
  const { reason, call, problem, remedy, since, until } = pause;
  const actions = may(useMe(), "admin") && <PauseActions id={task.id} reason={reason} />;
  return (
    <Card title={TITLES[reason]} about={`${remedy}.`} actions={actions}>
      <div class="body">
        <Facts
          of={{
            Call: call && (
              <code>
                <Text>{call}</Text>
              </code>
            ),
            Problem: <Text>{problem}</Text>,
            Paused: <Time at={since} />,
            "Abandoned if still paused": <Time at={until} />,
          }}
        />
      </div>
    </Card>
  );
}

export const PauseActions = ({ id, reason }: { id: string; reason: Reason }) => (
  <div class="actions">
    <Resume id={id} reason={reason} />
    <Action name="task.abandon" id={id} title="Abandon this task?" kind="danger" body={() => ({ reason })}>
      <p>
        The task ends now, and cannot be resumed. None of its code runs: effects that have happened are not compensated,
        and work at other agents is not canceled. If it owes a compensation, it is listed for you to make by hand.
      </p>
    </Action>
  </div>
);

const Resume = ({ id, reason }: { id: string; reason: Reason }) => (
  <Action name="task.resume" id={id} title="Resume this task?" body={() => ({ reason })}>
    <p>{RESUMING[reason]}</p>
  </Action>
);

export const Restored = ({ task }: { task: TaskSummary }) => (
  <div class="notice warn">
    <span>
      The store was restored while this task was open, so it may have done more than its timeline shows. It will pause
      before any effect that it might repeat.
    </span>
    {may(useMe(), "admin") && <Resume id={task.id} reason="restored" />}
  </div>
);

/** For the overview. */
export function FlaggedTasks({ counts: { uncompensated, ...byReason } }: { counts: FlagCounts }) {
  const reasons = Object.entries(byReason);
  const paused = reasons.reduce((total, [, count]) => total + count, 0);
  return (
    <>
      {paused > 0 && (
        <p class="notice bad">
          {plural(paused, "paused task")}: {reasons.map(([reason, count]) => `${number(count)} ${reason}`).join(", ")}.
          <a href={href("tasks", { show: "paused" })}>Show paused tasks</a>
        </p>
      )}
      {uncompensated && (
        <p class="notice bad">
          {plural(uncompensated, "task")} ended with a compensation still owed.
          <a href={href("tasks", { show: "uncompensated" })}>Show compensations owed</a>
        </p>
      )}
    </>
  );
}
