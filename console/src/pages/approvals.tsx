/** The list of pending approvals, and the page of one, to which notifications and tasks link. */
import { useState } from "preact/hooks";
import type { ApprovalView } from "#built/engine/decisions/pending-approvals.js";
import { useLoad, usePages } from "../load.js";
import { href, type Place } from "../router.js";
import { Empty, Load, More, Page } from "../ui/page.js";
import { TaskLink } from "../ui/values.js";
import { NO_LONGER_PENDING, readApproval } from "./approval-actions.js";
import { ApprovalCard } from "./approval-card.js";

const ABOUT = "An approval covers exactly the arguments shown, once.";
const POLL_MS = 2000;

export const Approvals = ({ id }: Place) => (id ? <ApprovalPage key={id} id={id} /> : <ApprovalList />);

/** What this user did last. */
type Decision = { verdict: string; taskId: string } | undefined;

const Decided = ({ last }: { last: Decision }) => (
  <div role="status">
    {last && (
      <p class="notice">
        <span>
          {last.verdict} for task <TaskLink id={last.taskId} />.
        </span>
      </p>
    )}
  </div>
);

function ApprovalList() {
  const pages = usePages<{ approvals: ApprovalView[] }>("approvals", { every: POLL_MS });
  const [last, setLast] = useState<Decision>();
  const approvals = pages.data?.flatMap((page) => page.approvals) ?? [];
  const card = (approval: ApprovalView) => {
    const decided = (verdict: string) => {
      setLast({ verdict, taskId: approval.taskId });
      pages.reload();
    };
    return <ApprovalCard key={approval.id} approval={approval} decided={decided} linked />;
  };
  return (
    <Page title="Approvals" about={ABOUT}>
      <div class="narrow">
        <Decided last={last} />
        <Load from={pages}>
          {() =>
            approvals.length > 0 ? (
              approvals.map(card)
            ) : (
              <Empty title="Nothing is waiting for you">
                A request appears here as soon as a task needs a decision.
              </Empty>
            )
          }
        </Load>
        <More of={pages} label="Show more" />
      </div>
    </Page>
  );
}

function ApprovalPage({ id }: { id: string }) {
  const loaded = useLoad(async (signal) => ({ approval: await readApproval(id, signal) }), { key: id, every: POLL_MS });
  const [last, setLast] = useState<Decision>();
  const decidedHere = last?.verdict === "Approved" || last?.verdict === "Denied";
  return (
    <Page title="Approval" about={ABOUT} actions={<a href={href("approvals")}>All approvals</a>}>
      <div class="narrow">
        <Decided last={last} />
        <Load from={loaded}>
          {({ approval }) =>
            approval ? (
              <ApprovalCard
                approval={approval}
                decided={(verdict) => {
                  setLast({ verdict, taskId: approval.taskId });
                  loaded.reload();
                }}
              />
            ) : (
              !decidedHere && (
                <Empty title="This request is not waiting for you">
                  {NO_LONGER_PENDING} It may also belong to someone for whom you cannot decide.
                </Empty>
              )
            )
          }
        </Load>
      </div>
    </Page>
  );
}
