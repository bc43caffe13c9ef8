import { useState } from "preact/hooks";
import type { TaskDetail } from "#built/admin/tasks.js";
import { api, path } from "../api.js";
import { dateTime, duration, shortId } from "../format.js";
import { useLoad } from "../load.js";
import { may, useMe } from "../me.js";
import { href } from "../router.js";
import { Action } from "../ui/action.js";
import { Field, Options } from "../ui/fields.js";
import { Card, Load, Page } from "../ui/page.js";
import { Text } from "../ui/text.js";
import { EffectTag, Facts, Standing, Tags, Time, Who } from "../ui/values.js";
import { Delegations } from "./delegations.js";
import { Paused, Restored, Uncompensated } from "./paused.js";
import { elapsed } from "./tasks.js";
import { Timeline } from "./timeline.js";

/** Between reads of a task that changes all the time, as one that streams does. */
const PACE_MS = 200;

export function Task({ id }: { id: string }) {
  const me = useMe();
  const [payloads, setPayloads] = useState(false);
  const detail = useLoad<TaskDetail>(
    // With `after`, the server answers once the task has changed.
    (signal, previous) => api.get(path`tasks/${id}`, { payloads, after: previous?.task.version }, signal),
    { key: id, variant: payloads, every: ({ task }) => (task.outcome ? undefined : PACE_MS) },
  );
  const task = detail.data?.task;
  const title = (
    <>
      <a href={href("tasks")}>Tasks</a>
      <span class="muted">/</span>
      <span>
        {task?.skill} <code>{shortId(id)}</code>
      </span>
      <span role="status">{task && <Standing {...task} />}</span>
    </>
  );
  const cancel = task && !task.outcome && may(me, "admin") && (
    <Action name="task.cancel" id={id} title="Cancel this task?" kind="danger">
      <p>
        An effect that has begun is left to finish. Those that have happened are compensated where the skill says how.
      </p>
    </Action>
  );
  const toggle = (
    <button type="button" onClick={() => setPayloads(!payloads)}>
      {payloads ? "Hide payloads" : "Show payloads"}
    </button>
  );
  return (
    <Page title={title} actions={cancel}>
      <Load from={detail}>
        {({ task, timeline, delegations, complete }) => (
          <>
            {task.paused && <Paused task={task} pause={task.paused} />}
            {task.restored && !task.paused && !task.outcome && <Restored task={task} />}
            {task.uncompensated && <Uncompensated task={task} done={detail.reload} />}
            {task.outcome === "unknown" && (
              <div class="notice bad">
                <span>
                  An effect may or may not have happened, and nothing will retry it. Look in the system that it calls.
                </span>
                {may(me, "admin") && <Settle id={id} done={detail.reload} />}
              </div>
            )}
            {task.waits.some(({ kind }) => kind === "approval") && (
              <p class="notice warn">
                This task is waiting for an approval.
                {may(me, "approve", "confirm") && <a href={href("approvals")}>Review it</a>}
              </p>
            )}
            <div class="with-aside">
              <Card title="Timeline" about="Reading payloads is recorded in the audit log." actions={toggle}>
                <Timeline task={task} happenings={timeline} />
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

const Settle = ({ id, done }: { id: string; done(): void }) => (
  <Action
    name="task.settle"
    id={id}
    title="What did you find?"
    body={({ happened, note }) => ({ happened: happened === "yes", note })}
    done={done}
  >
    <Field label="Finding" hint="If it did not happen, the same action can be requested again.">
      <select name="happened" required>
        <Options of={{ "": "Choose…", yes: "The effect happened", no: "The effect did not happen" }} />
      </select>
    </Field>
    <Field label="How you know" hint="The task's owner sees this.">
      <textarea name="note" required maxLength={2000} />
    </Field>
  </Action>
);
