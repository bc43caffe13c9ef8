/** The buttons that decide an approval, and their dialogs. */
import type { VoteResult } from "#built/engine/decisions/approvals.js";
import type { ApprovalView } from "#built/engine/decisions/pending-approvals.js";
import { ApiError, api, path } from "../api.js";
import { may, useMe } from "../me.js";
import { Action } from "../ui/action.js";
import { Field } from "../ui/fields.js";
import { Json, Parts, Text } from "../ui/text.js";
import { Time, Who } from "../ui/values.js";
import { EditFields, readEdit } from "./approval-edit.js";

export const NO_LONGER_PENDING = "Someone else has decided it, or it has expired or been withdrawn.";

/** Resolves to undefined if the approval is not pending. */
export const readApproval = (id: string, signal?: AbortSignal): Promise<ApprovalView | undefined> =>
  api.get<ApprovalView>(path`approvals/${id}`, {}, signal).catch((error) => {
    if (error instanceof ApiError && error.status === 404) return undefined;
    throw error;
  });

export function ApprovalActions({ approval, decided }: { approval: ApprovalView; decided(verdict: string): void }) {
  const { id, caller, args, edit, editable, since, votes, approvers, cannotDecide, cannotVote } = approval;
  const mayEdit = may(useMe(), "approve");
  if (cannotDecide) {
    return (
      <footer class="muted">
        <Text>{`You cannot decide this request. ${cannotDecide}`}</Text>
      </footer>
    );
  }
  const seen = since.messages.length;
  const shared = { id, version: JSON.stringify([edit, seen]), whatHappened: () => describeChange(approval) };
  const voted = ({ votes, approvers }: VoteResult) =>
    decided(votes < approvers ? `Approval ${votes} of ${approvers} given` : "Approved");
  const missing = approvers - votes.length - 1;
  return (
    <footer class="actions">
      {cannotVote && (
        <p class="muted">
          <Text>{cannotVote}</Text>
        </p>
      )}
      <Action
        {...shared}
        name="approval.deny"
        title="Deny this request?"
        kind="danger"
        body={({ reason }) => ({ reason: reason || undefined })}
        done={() => decided("Denied")}
      >
        <Field label="Reason" hint="Optional. The caller sees it.">
          <textarea name="reason" maxLength={2000} />
        </Field>
      </Action>
      {editable && mayEdit && (
        <Action
          {...shared}
          name="approval.approve"
          label="Edit and approve"
          title="Approve with other arguments?"
          preview={async (fields) => <Json value={{ ...Object(args), ...readEdit(approval, fields) }} whole />}
          body={(fields) => ({ args: readEdit(approval, fields), seen })}
          done={voted}
        >
          <OwnerMessages {...approval} />
          <EditFields {...approval} />
          {votes.length > 0 && <p class="muted">Earlier approvals do not count for changed arguments.</p>}
        </Action>
      )}
      {!cannotVote && (
        <Action
          {...shared}
          name="approval.approve"
          title="Approve this request?"
          kind="primary"
          body={() => ({ args: edit, seen })}
          done={voted}
        >
          <p>
            <strong>
              <Subject {...approval} />
            </strong>{" "}
            will run for <Who {...caller} />
            {missing > 0 && ` once ${missing} more ${missing === 1 ? "person has" : "people have"} approved`}.
          </p>
          <Json value={args} whole />
          <OwnerMessages {...approval} />
        </Action>
      )}
    </footer>
  );
}

async function describeChange({ id, since, edit }: ApprovalView): Promise<string | undefined> {
  const now = await readApproval(id);
  if (!now) return `This request is no longer pending. ${NO_LONGER_PENDING}`;
  if (now.since.messages.length > since.messages.length)
    return "The owner has just sent a message. Close this and read it before you decide.";
  if (JSON.stringify(now.edit) !== JSON.stringify(edit))
    return "Another approver has just edited the arguments. Close this to see them.";
  return undefined;
}

export const Subject = ({ skill, effect }: ApprovalView) => (
  <>
    {skill}
    {effect !== undefined && (
      <>
        <span class="muted"> › </span>
        <Text>{effect}</Text>
      </>
    )}
  </>
);

export const OwnerMessages = ({ since }: ApprovalView) =>
  since.messages.length === 0 ? null : (
    <div class="notice warn owner-messages">
      <strong>The owner has written since this was asked. It has not changed the arguments.</strong>
      {since.messages.map(({ at, parts }, index) => (
        <div key={index}>
          <Parts parts={parts} whole />
          <small>
            <Time at={at} />
          </small>
        </div>
      ))}
    </div>
  );
