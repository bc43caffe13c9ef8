/** What an ended task still needs from an operator: an effect to settle, or a compensation to make by hand. */
import type { TaskSummary } from "#built/admin/task-summary.js";
import type { Evidence } from "#built/agent/effect.js";
import { useAdmin } from "../me.js";
import { Action } from "../ui/action.js";
import { Field, Options } from "../ui/fields.js";
import { Text } from "../ui/text.js";

interface Settling {
  id: string;
  done(): void;
}

const COMPENSATION_PROBLEMS: Partial<Record<NonNullable<Evidence["compensation"]>, string>> = {
  failed: "failed",
  not_run: "never ran",
  unknown: "gave no result",
};

export function Owed({ task, owed, done }: { task: TaskSummary; owed: Evidence[]; done(): void }) {
  const admin = useAdmin();
  const unknown = owed.flatMap(({ name, status }) => (status === "unknown" ? `"${name}"` : [])).join(", ");
  const compensations = owed.flatMap(({ name, compensation }) =>
    compensation ? `The compensation of "${name}" ${COMPENSATION_PROBLEMS[compensation]}.` : [],
  );
  return (
    <>
      {task.outcome === "unknown" && (
        <div class="notice bad">
          <span>
            <Text>{unknown ? `The effect ${unknown}` : "An effect"}</Text> may or may not have happened, and nothing
            will retry it. Look in the system that it calls.
          </span>
          {admin && <Settle id={task.id} done={done} />}
        </div>
      )}
      {task.uncompensated && (
        <div class="notice bad">
          <span>
            <Text>{compensations.join(" ") || "An effect was not compensated."}</Text> Undo it by hand in the system
            that it called.
          </span>
          {admin && <MarkCompensated id={task.id} done={done} />}
        </div>
      )}
    </>
  );
}

export const Settle = ({ id, done }: Settling) => (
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

export const MarkCompensated = ({ id, done }: Settling) => (
  <Action name="task.compensated" id={id} title="Have you undone its effects?" done={done}>
    <p>Nothing runs. Your word goes in the audit log, and the task leaves the list of compensations owed.</p>
  </Action>
);
