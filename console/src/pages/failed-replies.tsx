/** The failures of `reply` skills, which leave no task to look at. */
import { useState } from "preact/hooks";
import type { FailedReplyPage } from "#built/admin/failed-replies.js";
import type { ErrorReport } from "#built/store/task-record.js";
import { api, path } from "../api.js";
import { number, plural } from "../format.js";
import { useLoad, usePages } from "../load.js";
import { href } from "../router.js";
import { ErrorText } from "../ui/error-text.js";
import { Empty, Load, More, Page } from "../ui/page.js";
import { Table } from "../ui/table.js";
import { Time } from "../ui/values.js";

export function FailedReplies() {
  const pages = usePages<FailedReplyPage>("failed-replies");
  return (
    <Page
      title="Failed replies"
      about="The caller was given only the error id. Reading an error is recorded in the audit log."
    >
      <Load from={pages}>
        {(data) => (
          <div class="card">
            <Table
              rows={data.flatMap(({ replies }) => replies)}
              keyOf={({ id }) => id}
              columns={{
                When: ({ at }) => <Time at={at} />,
                Skill: ({ skill }) => skill,
                "Error id": ({ id }) => <code>{id}</code>,
                Error: ({ id }) => <HiddenError id={id} />,
              }}
              empty={<Empty title="No reply has failed" />}
            />
          </div>
        )}
      </Load>
      <More of={pages} />
    </Page>
  );
}

function HiddenError({ id }: { id: string }) {
  const [shown, setShown] = useState(false);
  const read = useLoad(
    async (signal) => shown && (await api.get<{ error: ErrorReport }>(path`failed-replies/${id}`, {}, signal)),
    { key: String(shown) },
  );
  if (shown) return <Load from={read}>{(data) => data && <ErrorText error={data.error} />}</Load>;
  return (
    <button type="button" onClick={() => setShown(true)}>
      Show error
    </button>
  );
}

/** For the overview. `counts` is by skill. */
export function FailedReplyCount({ counts = {} }: { counts: Record<string, number> | undefined }) {
  const skills = Object.entries(counts);
  const total = skills.reduce((sum, [, count]) => sum + count, 0);
  if (total === 0) return null;
  return (
    <p class="notice bad">
      Replies failed {plural(total, "time")}:{" "}
      {skills.map(([skill, count]) => `${number(count)} in ${skill}`).join(", ")}.
      <a href={href("attention/replies")}>Show failed replies</a>
    </p>
  );
}
