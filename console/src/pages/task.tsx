import { useState } from "preact/hooks";
import type { TaskDetail } from "#built/admin/tasks.js";
import { api, path } from "../api.js";
import { dateTime, duration, shortId } from "../format.js";
import { useLoad } from "../load.js";
import { may, useMe } from "../me.js";
import { href } from "../router.js";
import { Action } from "../ui/action.js";
import { Card, Load, Page } from "../ui/page.js";
import { Text } from "../ui/text.js";
import { EffectTag, Facts, Tags, TaskBadge, TaskLink, Time, Who } from "../ui/values.js";
import { Delegations } from "./delegations.js";
import { Owed } from "./owed.js";
import { Paused, Restored } from "./paused.js";
import { Retry } from "./retry.js";
import { elapsed } from "./tasks.js";
import { Timeline } from "./timeline.js";

/** Between reads of a task that changes all the time, as one that streams does. */
const PACE_MS = 200;
/** Between reads of a task that has ended, which another operator may still settle or retry. */
const ENDED_PACE_MS = 3000;

export function Task({ id }: { id: string }) {
  const me = useMe();
  const [payloads, setPayloads] = useState(false);
  const detail = useLoad<TaskDetail>(
    // With `after`, the server answers once the task has changed.
    (signal, previous) =>
      api.get(
        path`tasks/${id}`,
        { payloads, after: previous?.task.outcome ? undefined : previous?.task.version },
        signal,
      ),
    { key: id, variant: payloads, every: ({ task }) => (task.outcome ? ENDED_PACE_MS : PACE_MS) },
  );
  const task = detail.data?.task;
  const title = (
    <>
      <a href={href("tasks")}>Tasks</a>
      <span class="muted">/</span>
      <span>
        {task?.skill} <code>{shortId(id)}</code>
      </span>
      <span role="status">{task && <TaskBadge {...task} />}</span>
    </>
  );
  const cancel = task && !task.outcome && may(me, "admin") && (
    <Action name="task.cancel" id={id} title="Cancel this task?" kind="danger">
      <p>
        An effect that has begun is left to finish. Those that have happened are compensated where the skill says how.
      </p>
    </Action>
  );
  const failed = task?.state === "TASK_STATE_FAILED" && task.outcome !== "unknown";
  const retry = failed && !task.retriedAs && may(me, "admin") && <Retry id={id} />;
  const toggle = (
    <button type="button" onClick={() => setPayloads(!payloads)}>
      {payloads ? "Hide payloads" : "Show payloads"}
    </button>
  );
  return (
    <Page title={title} actions={cancel || retry}>
      <Load from={detail}>
        {({ task, timeline, owed, delegations, complete }) => (
          <>
            {task.paused && <Paused task={task} pause={task.paused} />}
            {task.restored && !task.paused && !task.outcome && <Restored task={task} />}
            <Owed task={task} owed={owed} done={detail.reload} />
            {task.retriedAs && (
              <p class="notice">
                <span>
                  This task was retried as <TaskLink id={task.retriedAs} />.
                </span>
              </p>
            )}
            {task.waits.map(
              ({ approval }) =>
                approval && (
                  <p key={approval} class="notice warn">
                    This task is waiting for an approval.
                    {may(me, "approve", "confirm") && <a href={href(`approvals/${approval}`)}>Review it</a>}
                  </p>
                ),
            )}
            <div class="with-aside">
              <Card title="Timeline" about="Reading payloads is recorded in the audit log." actions={toggle}>
                <Timeline task={task} happenings={timeline} showPayloads={() => setPayloads(true)} />
                {!complete && (
                  <footer class="muted">This task is too large to show whole. Some of its content is left out.</footer>
                )}
              </Card>
              <div>
                <Card title="Details" actions={<a href={href("audit", { task: id })}>Audit log</a>}>
                  <div class="body">
                    <Facts
                      of={{
                        Caller: <Who {...task.caller} />,
                        Through: task.caller.chain.length > 0 && <Text>{task.caller.chain.join(" ← ")}</Text>,
                        Scopes: <Tags names={task.caller.scopes} />,
                        Class: <EffectTag effect={task.effect} />,
                        "Agent version": <Text>{task.startedOn}</Text>,
                        Arrived: dateTime(task.createdAt),
                        Duration: duration(elapsed(task)),
                        "Wait ends": task.waits[0] && <Time at={task.waits[0].until} />,
                        "Retry of": task.retryOf && <TaskLink id={task.retryOf} />,
                        Task: <code>{task.id}</code>,
                        Context: (
                          <a class="id" href={href("tasks", { q: task.contextId })}>
                            <Text>{task.contextId}</Text>
                          </a>
                        ),
                      }}
                    />
                  </div>
                </Card>
                {delegations.length > 0 && <Delegations task={task} delegations={delegations} />}
              </div>
            </div>
          </>
        )}
      </Load>
    </Page>
  );
}
