import type { AuditPage } from "#built/admin/audit.js";
import type { AuditEntry } from "#built/audit/read.js";
import { dateTime, shortId } from "../format.js";
import { aScreenOf, type Paged, usePages } from "../load.js";
import type { Place } from "../router.js";
import { DateFilter, Search } from "../ui/fields.js";
import { Empty, Load, More, Page } from "../ui/page.js";
import { Table } from "../ui/table.js";
import { Text } from "../ui/text.js";
import { Badge, None, TaskLink, Time, Who } from "../ui/values.js";

/** Legate never does these by itself, so a record of one that has no actor comes from a command. */
const COMMANDS = /^(control\.(add|lift)|key\.\w+|peer\.(add|approve|revoke)|push\.replay)$/;

export function Actor({ action, caller, pseudonym, decision }: AuditEntry) {
  if (caller) return <Who {...caller} />;
  if (pseudonym) return <span class="muted">Erased caller</span>;
  if (decision) return <span class="muted">Not authenticated</span>;
  return <span class="muted">{COMMANDS.test(action) ? "Command line" : "Legate"}</span>;
}

function Target({ target }: AuditEntry) {
  if (!target) return <None />;
  const { agent, user, credential } = target;
  if (agent) return <Who agent={agent} user={user} />;
  return (user ?? credential) ? <Text>{user ?? credential ?? ""}</Text> : <span class="muted">Erased name</span>;
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

const Detail = ({ value }: { value: string }) =>
  UUID.test(value) ? <code title={value}>{shortId(value)}</code> : <Text>{value}</Text>;

/** The button for older records, which says how far back the search has got. */
export function MoreRecords<Page extends AuditPage>({ of }: { of: Paged<Page> }) {
  const searchedTo = of.data?.at(-1)?.searchedTo;
  return <More of={of}>{searchedTo && `Searched back to ${dateTime(searchedTo)}.`}</More>;
}

const containing = (text: string | undefined) => text && `*${text}*`;

/** Returns the start of a day in the user's time zone, or of a later day. */
function startOfDay(date: string | undefined, daysLater = 0): string | undefined {
  const start = new Date(`${date}T00:00`);
  start.setDate(start.getDate() + daysLater);
  return Number.isNaN(start.getTime()) ? undefined : start.toISOString();
}

export function Audit({ query: { action, by, target, task, from, to } }: Place) {
  const pages = usePages<AuditPage & { entries: AuditEntry[] }>("audit", {
    query: {
      action: containing(action),
      by: containing(by),
      target: containing(target),
      task,
      since: startOfDay(from),
      until: startOfDay(to, 1),
    },
    enough: aScreenOf("entries"),
    every: 5000,
  });
  return (
    <Page title="Audit log" about="Who did what, newest first. It holds no payloads.">
      <search class="filters many">
        <Search name="action" label="Action" value={action} />
        <Search name="by" label="Done by" value={by} />
        <Search name="target" label="Done to" value={target} />
        <Search name="task" label="Whole task id" value={task} />
        <div class="filters">
          <DateFilter name="from" label="From" value={from} />
          <DateFilter name="to" label="To" value={to} />
        </div>
      </search>
      <Load from={pages}>
        {(data) => (
          <div class="card audit">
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
                "Done by": (entry) => <Actor {...entry} />,
                "Done to": (entry) => <Target {...entry} />,
                Task: ({ task }) => <TaskLink id={task} />,
                Detail: ({ detail = {} }) => (
                  <span class="pairs">
                    {Object.entries(detail).map(([name, value]) => (
                      <span key={name}>
                        <span class="muted">{name}</span> <Detail value={String(value)} />
                      </span>
                    ))}
                  </span>
                ),
              }}
              empty={<Empty title={data.at(-1)?.searchedTo ? "No match so far" : "No record matches"} />}
            />
          </div>
        )}
      </Load>
      <MoreRecords of={pages} />
    </Page>
  );
}
