import type { DeadLetter } from "#built/push/dead-letters.js";
import { usePages } from "../load.js";
import { useAdmin } from "../me.js";
import { Action } from "../ui/action.js";
import { Card, Empty, Load, More, Page } from "../ui/page.js";
import { Table } from "../ui/table.js";
import { Text } from "../ui/text.js";
import { TaskLink, Time } from "../ui/values.js";

export function Webhooks() {
  const admin = useAdmin();
  const pages = usePages<{ deadLetters: DeadLetter[]; nextPageToken: string }>("dead-letters", { every: 5000 });
  const replay = ({ id, origin, event }: DeadLetter) => (
    <Action name="push.replay" id={id} title="Deliver these events again?" done={pages.reload}>
      <p>
        Delivery to <Text>{origin}</Text> goes on from event {event}, in order.
      </p>
    </Action>
  );
  return (
    <Page title="Webhooks" about="Callers register their own. Those that could not be delivered wait here.">
      <Load from={pages}>
        {(data) => (
          <Card title="Dead letters">
            <Table
              rows={data.flatMap(({ deadLetters }) => deadLetters)}
              keyOf={({ id }) => id}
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
