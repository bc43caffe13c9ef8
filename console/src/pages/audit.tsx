import type { AuditEntry } from "#built/audit/read.js";
import { aScreenOf, usePages } from "../load.js";
import type { Place } from "../router.js";
import { Search } from "../ui/fields.js";
import { Empty, Load, More, Page } from "../ui/page.js";
import { Table } from "../ui/table.js";
import { Text } from "../ui/text.js";
import { Badge, TaskLink, Time, Who } from "../ui/values.js";

export const Actor = ({ caller, pseudonym }: AuditEntry) =>
  caller ? <Who {...caller} /> : <span class="muted">{pseudonym ? "Erased caller" : "Legate"}</span>;

export function Audit({ query: { action, task } }: Place) {
  const pages = usePages<{ entries: AuditEntry[] }>("audit", {
    query: { action, task },
    enough: aScreenOf("entries"),
    every: 5000,
  });
  return (
    <Page title="Audit log" about="Who did what, newest first. It holds no payloads.">
      <search class="filters">
        <Search name="action" label="Action, such as approval.approve" value={action} />
        <Search name="task" label="Whole task id" value={task} />
      </search>
      <Load from={pages}>
        {(data) => (
          <div class="card">
            <Table
              rows={data.flatMap(({ entries }) => entries)}
              keyOf={({ id }) => id}
              columns={{
                When: ({ at }) => <Time at={at} />,
                Action: ({ action, decision }) => (
                  <>
                    <code class="amount">{action}</code>{" "}
                    {decision?.allowed === false && <Badge tone="bad">Stopped</Badge>}
                  </>
                ),
                By: (entry) => <Actor {...entry} />,
                Task: ({ task }) => <TaskLink id={task} />,
                Detail: ({ detail = {} }) => (
                  <span class="pairs">
                    {Object.entries(detail).map(([name, value]) => (
                      <span key={name}>
                        <span class="muted">{name}</span> <Text>{String(value)}</Text>
                      </span>
                    ))}
                  </span>
                ),
              }}
              empty={<Empty title={pages.more ? "No recent record matches" : "No record matches"} />}
            />
          </div>
        )}
      </Load>
      <More of={pages} />
    </Page>
  );
}
