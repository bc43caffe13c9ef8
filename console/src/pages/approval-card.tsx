/** One pending approval, with everything that an approver needs to decide it. */
import type { ApprovalView } from "#built/engine/decisions/pending-approvals.js";
import { pretty, sentence } from "../format.js";
import { href } from "../router.js";
import { Card } from "../ui/page.js";
import { hasHidden, Json, Text } from "../ui/text.js";
import { EffectTag, Facts, TaskLink, Time } from "../ui/values.js";
import { ApprovalActions, OwnerMessages, Subject } from "./approval-actions.js";

interface CardProps {
  approval: ApprovalView;
  /** Whether the title links to the approval's own page. */
  linked?: boolean;
  /** Called with what this user did, such as "Approved". */
  decided(verdict: string): void;
}

export function ApprovalCard({ approval, linked, decided }: CardProps) {
  const { id, taskId, caller, args, message, edit, since, problem, requestedAt, expiresAt } = approval;
  const subject = <Subject {...approval} />;
  return (
    <Card
      title={linked ? <a href={href(`approvals/${id}`)}>{subject}</a> : subject}
      actions={<EffectTag effect={approval.class} />}
    >
      <div class="body">
        <Facts
          of={{
            "Asked by": <Text>{caller.agent}</Text>,
            For: caller.user === undefined ? "No user" : <Text>{caller.user}</Text>,
            Through: caller.chain.length > 0 && <Text>{caller.chain.join(" ← ")}</Text>,
            Task: <TaskLink id={taskId} />,
            Asked: <Time at={requestedAt} />,
            Expires: <Time at={expiresAt} />,
            Approvals: approval.approvers > 1 && <Votes {...approval} />,
          }}
        />
        {problem && (
          <p class="notice warn">
            <Text>{`This was approved once, and must be decided again. ${problem}`}</Text>
          </p>
        )}
        {hasHidden(pretty({ ...approval, since: undefined })) && (
          <p class="notice warn">
            This request holds hidden or direction-changing characters. Each is shown by its code.
          </p>
        )}
        <h3>{edit ? "Arguments, as edited by an approver" : "Arguments"}</h3>
        <Json value={args} whole />
        {edit && (
          <>
            <h3>The values that were replaced</h3>
            <Json value={replacedValues(approval)} whole />
          </>
        )}
        {message && (
          <>
            <h3>The whole message, which the skill can also read</h3>
            <Json value={message} whole />
          </>
        )}
        <OwnerMessages {...approval} />
        {since.effects.length > 0 && (
          <>
            <h3>Effects since this was asked</h3>
            {since.effects.map(({ name, status, at }) => (
              <p key={name}>
                <Text>{name}</Text>: {sentence(status).toLowerCase()} <Time at={at} />
              </p>
            ))}
          </>
        )}
      </div>
      <ApprovalActions approval={approval} decided={decided} />
    </Card>
  );
}

function Votes({ votes, approvers }: ApprovalView) {
  const names = votes.map(({ user, agent }) => user ?? agent).join(", ");
  return <Text>{`${votes.length} of ${approvers}${names && `, from ${names}`}`}</Text>;
}

const replacedValues = ({ originalArgs, edit = {} }: ApprovalView) =>
  Object.fromEntries(Object.entries(Object(originalArgs)).filter(([name]) => Object.hasOwn(edit, name)));
