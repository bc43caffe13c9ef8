/** The buttons that retry failed tasks. */
import type { TaskPage } from "#built/admin/tasks.js";
import type { RetryResult } from "#built/engine/retry/retry.js";
import { api, type Query } from "../api.js";
import { readAllPages, useLoad } from "../load.js";
import { href } from "../router.js";
import { Action } from "../ui/action.js";
import { BulkAction } from "../ui/bulk.js";
import { Load } from "../ui/page.js";
import { Text } from "../ui/text.js";

const EXPLANATION = "A new task goes on from the call that failed, on the code that is served now.";

export const Retry = ({ id }: { id: string }) => (
  <Action<RetryResult>
    name="task.retry"
    id={id}
    title="Retry this task?"
    kind="primary"
    done={({ id = "" }) => location.assign(href(`tasks/${id}`))}
  >
    <DryRun id={id} />
  </Action>
);

/** Says what the retry would keep, or why it would be refused. */
function DryRun({ id }: { id: string }) {
  const plan = useLoad(() => api.perform<RetryResult>("task.retry", id, { dryRun: true }), { key: id });
  return (
    <Load from={plan}>
      {({ kept }) => (
        <p>
          {EXPLANATION}{" "}
          {kept.length > 0 ? (
            <Text>{`These effects have happened, and are not repeated: ${kept.join(", ")}.`}</Text>
          ) : (
            "No effect has happened yet."
          )}
        </p>
      )}
    </Load>
  );
}

/** Retries every task that a filter for failed tasks matches, oldest first, including those on later pages. */
export function RetryMatching({ query, done }: { query: Query; done(): void }) {
  async function findIds() {
    const pages = await readAllPages<TaskPage>("tasks", { ...query, retried: false });
    return pages.flatMap(({ tasks }) => tasks.map(({ id }) => id)).reverse();
  }
  return (
    <BulkAction
      name="task.retry"
      ids={findIds}
      label="Retry all matching"
      title="Retry every task that matches the filters?"
      report={{ verb: "Retried", noun: "task" }}
      done={done}
    >
      <p>{EXPLANATION} No effect is repeated: a task that could act twice is left as it is, and the reason is shown.</p>
    </BulkAction>
  );
}
