import type { DeadLetter } from "#built/push/dead-letters.js";
import { plural } from "../format.js";
import { readAllPages, usePages } from "../load.js";
import { useAdmin } from "../me.js";
import { BulkAction, useSelection } from "../ui/bulk.js";
import { Card, Empty, Load, More, Page } from "../ui/page.js";
import { Table } from "../ui/table.js";
import { Text } from "../ui/text.js";
import { TaskLink, Time } from "../ui/values.js";

type DeadLetterPage = { deadLetters: DeadLetter[] };

const idsIn = (pages: DeadLetterPage[] = []) => pages.flatMap(({ deadLetters }) => deadLetters.map(({ id }) => id));

export function Webhooks() {
  const admin = useAdmin();
  const pages = usePages<DeadLetterPage>("dead-letters", { every: 5000 });
  const listed = idsIn(pages.data);
  const selection = useSelection(listed);
  const replaying = {
    name: "push.replay",
    report: { verb: "Restarted the delivery of", noun: "dead letter" },
    done() {
      selection.set([]);
      pages.reload();
    },
    children: (
      <p>
        Delivery goes on in order, from the first undelivered event. If it fails again, the dead letter returns to this
        list.
      </p>
    ),
  } as const;
  const replay = ({ id, origin }: DeadLetter) => (
    <BulkAction {...replaying} ids={[id]} label="Replay" title={`Deliver to ${origin} again?`} />
  );
  const replayMany = admin && listed.length > 0 && (
    <>
      <BulkAction
        {...replaying}
        ids={selection.ids}
        label="Replay selected"
        title={`Replay ${plural(selection.ids.length, "dead letter")}?`}
      />
      <BulkAction
        {...replaying}
        ids={() => readAllPages<DeadLetterPage>("dead-letters").then(idsIn)}
        label="Replay all"
        title={
          pages.more
            ? "Replay every dead letter, including those not shown?"
            : `Replay ${plural(listed.length, "dead letter")}?`
        }
      />
    </>
  );
  return (
    <Page title="Webhooks" about="Callers register their own. Those that could not be delivered wait here.">
      <Load from={pages}>
        {(data) => (
          <Card title="Dead letters" actions={replayMany}>
            <Table
              rows={data.flatMap(({ deadLetters }) => deadLetters)}
              keyOf={({ id }) => id}
              selection={admin && selection}
              columns={{
                Receiver: ({ origin }) => (
                  <code>
                    <Text>{origin}</Text>
                  </code>
                ),
                Task: ({ taskId }) => <TaskLink id={taskId} />,
                "From event": ({ event }) => event,
                Attempts: ({ attempts }) => attempts,
                Problem: ({ problem }) => <Text>{problem}</Text>,
                "Given up": ({ deadAt }) => <Time at={deadAt} />,
                Actions: admin && replay,
              }}
              empty={<Empty title="No dead letters">Every webhook was delivered, or is still being tried.</Empty>}
            />
          </Card>
        )}
      </Load>
      <More of={pages} label="Show more" />
    </Page>
  );
}
