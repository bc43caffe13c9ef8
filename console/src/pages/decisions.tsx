import type { AuditPage } from "#built/admin/audit.js";
import type { AuditEntry } from "#built/audit/read.js";
import type { readMonitorReport } from "#built/store/monitor-counts.js";
import type { Query } from "../api.js";
import { number, sentence } from "../format.js";
import { aScreenOf, useGet, usePages } from "../load.js";
import type { Place } from "../router.js";
import { Choice } from "../ui/fields.js";
import { Card, Empty, Load, Page } from "../ui/page.js";
import { Table } from "../ui/table.js";
import { Text } from "../ui/text.js";
import { Badge, None, TaskLink, Time } from "../ui/values.js";
import { Actor, MoreRecords } from "./audit.js";

const SHOWN = {
  "": "Refused or held",
  monitored: "Let through by monitor mode",
  allowed: "Allowed",
  all: "All decisions",
};

const FILTERS: Record<string, Query> = {
  "": { allowed: false },
  monitored: { monitored: true },
  allowed: { allowed: true, monitored: false },
};

function Verdict({ decision, detail: { verdict, monitored, count } = {} }: AuditEntry) {
  const times = typeof count === "number" && ` ×${number(count)}`;
  if (monitored) return <Badge tone="warn">Would have stopped{times}</Badge>;
  if (decision?.allowed) return <Badge tone="good">Allowed{times}</Badge>;
  if (verdict && verdict !== "deny")
    return (
      <Badge tone="warn">
        {sentence(String(verdict))}
        {times}
      </Badge>
    );
  return <Badge tone="bad">Refused{times}</Badge>;
}

const Name = ({ of }: { of: unknown }) =>
  of ? (
    <code class="amount">
      <Text>{String(of)}</Text>
    </code>
  ) : (
    <None />
  );

export function Decisions({ query: { show = "" } }: Place) {
  const pages = usePages<AuditPage & { decisions: AuditEntry[] }>("decisions", {
    query: FILTERS[show],
    enough: aScreenOf("decisions"),
    every: 5000,
  });
  return (
    <Page title="Decisions" about="What was refused, and by which rule.">
      <Monitor />
      <Card
        title="Recent decisions"
        about={
          pages.data?.[0]?.deploymentWide === false &&
          "A request that fails to authenticate has no tenant, so only the tenants in registry.operators see it here."
        }
        actions={<Choice name="show" label="Decisions to show" value={show} options={SHOWN} />}
      >
        <Load from={pages}>
          {(data) => (
            <Table
              rows={data.flatMap(({ decisions }) => decisions)}
              keyOf={({ id }) => id}
              columns={{
                When: ({ at }) => <Time at={at} />,
                Verdict: (entry) => <Verdict {...entry} />,
                Caller: (entry) => <Actor {...entry} />,
                Request: ({ action, detail }) => (
                  <>
                    <code class="amount">{action}</code> <span class="muted">{detail?.skill}</span>
                  </>
                ),
                Rule: ({ detail }) => <Name of={detail?.rule} />,
                Reason: ({ decision }) => <Text>{decision?.reason ?? ""}</Text>,
                Task: ({ task }) => <TaskLink id={task} />,
              }}
              empty={
                <Empty
                  title={
                    data.at(-1)?.searchedTo ? "No match so far" : show ? "No such decision" : "Nothing was refused"
                  }
                />
              }
            />
          )}
        </Load>
      </Card>
      <MoreRecords of={pages} />
    </Page>
  );
}

function Monitor() {
  const report = useGet<{ mode: string; findings: Awaited<ReturnType<typeof readMonitorReport>> }>("monitor", 5000);
  return (
    <Load from={report}>
      {({ mode, findings }) =>
        (mode === "monitor" || findings.length > 0) && (
          <Card
            title="What monitor mode would have stopped"
            about="These requests were let through."
            actions={mode === "monitor" && <Badge tone="warn">Rules are not enforced</Badge>}
          >
            <Table
              rows={findings}
              keyOf={({ rule, verdict, action, skill }) => [rule, verdict, action, skill].join()}
              columns={{
                Rule: ({ rule }) => <Name of={rule} />,
                Verdict: ({ verdict }) => sentence(verdict),
                Request: ({ action, skill }) => (
                  <>
                    <code>{action}</code> <span class="muted">{skill}</span>
                  </>
                ),
                Times: ({ count }) => number(count),
                First: ({ first }) => <Time at={first} />,
                Last: ({ last }) => <Time at={last} />,
              }}
              empty={<Empty title="Nothing so far" />}
            />
          </Card>
        )
      }
    </Load>
  );
}
