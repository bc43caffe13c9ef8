import { useState } from "preact/hooks";
import type { Approval } from "#built/store/approvals.js";
import { pretty } from "../format.js";
import { usePages } from "../load.js";
import { Action } from "../ui/action.js";
import { Field } from "../ui/fields.js";
import { Card, Empty, Load, More, Page } from "../ui/page.js";
import { hasHidden, Json, Text } from "../ui/text.js";
import { EffectTag, Facts, TaskLink, Time, Who } from "../ui/values.js";

export function Approvals() {
  const pages = usePages<{ approvals: Approval[] }>("approvals", { every: 2000 });
  const [last, setLast] = useState<{ verdict: string; taskId: string }>();
  const approvals = pages.data?.flatMap((page) => page.approvals) ?? [];
  return (
    <Page title="Approvals" about="An approval covers exactly the arguments shown, once.">
      <div class="narrow">
        <div role="status">
          {last && (
            <p class="notice">
              <span>
                {last.verdict} for task <TaskLink id={last.taskId} />.
              </span>
            </p>
          )}
        </div>
        <Load from={pages}>
          {() =>
            approvals.length === 0 ? (
              <Empty title="Nothing is waiting for you">
                A request appears here as soon as a task needs a decision.
              </Empty>
            ) : (
              approvals.map((approval) => (
                <Request
                  key={approval.id}
                  approval={approval}
                  decided={(verdict) => {
                    setLast({ verdict, taskId: approval.taskId });
                    pages.reload();
                  }}
                />
              ))
            )
          }
        </Load>
        <More of={pages} label="Show more" />
      </div>
    </Page>
  );
}

function Request({ approval, decided }: { approval: Approval; decided(verdict: string): void }) {
  const { id, taskId, caller, skill, effect, args, message, requestedAt, expiresAt } = approval;
  const subject = (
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
  return (
    <Card title={subject} actions={<EffectTag effect={approval.class} />}>
      <div class="body">
        <Facts
          of={{
            "Asked by": <Text>{caller.agent}</Text>,
            For: caller.user === undefined ? "No user" : <Text>{caller.user}</Text>,
            Through: caller.chain.length > 0 && <Text>{caller.chain.join(" ← ")}</Text>,
            Task: <TaskLink id={taskId} />,
            Asked: <Time at={requestedAt} />,
            Expires: <Time at={expiresAt} />,
          }}
        />
        {hasHidden(pretty(approval)) && (
          <p class="notice warn">
            This request holds hidden or direction-changing characters. Each is shown by its code.
          </p>
        )}
        <h3>Arguments</h3>
        <Json value={args} whole />
        {message && (
          <>
            <h3>The whole message, which the skill can also read</h3>
            <Json value={message} whole />
          </>
        )}
      </div>
      <footer class="actions">
        <Action
          name="approval.deny"
          id={id}
          title="Deny this request?"
          kind="danger"
          body={({ reason }) => ({ reason: reason || undefined })}
          done={() => decided("Denied")}
        >
          <Field label="Reason" hint="Optional. The caller sees it.">
            <textarea name="reason" maxLength={2000} />
          </Field>
        </Action>
        <Action
          name="approval.approve"
          id={id}
          title="Approve this request?"
          kind="primary"
          done={() => decided("Approved")}
        >
          <p>
            <strong>{subject}</strong> will run for <Who {...caller} />.
          </p>
          <Json value={args} whole />
        </Action>
      </footer>
    </Card>
  );
}
