import type { DescribedControl as Control } from "#built/admin/controls/changes.js";
import { shortId } from "../format.js";
import { useGet } from "../load.js";
import { useAdmin, useMe } from "../me.js";
import { Action } from "../ui/action.js";
import { Field } from "../ui/fields.js";
import { Empty, Load, Page } from "../ui/page.js";
import { Table } from "../ui/table.js";
import { Text } from "../ui/text.js";
import { Badge, Time, Who } from "../ui/values.js";

const KINDS = { caller: "Caller blocked", credential: "Credential revoked", skill: "Skill off" };

function Target(control: Control) {
  if (control.kind === "caller") return <Who agent={control.agent ?? "Any agent"} user={control.user} />;
  if (control.kind === "skill") return <Text>{control.skill}</Text>;
  const { credential, apiKey, holder } = control;
  return (
    <span>
      {apiKey && "API key "}
      <code>
        <Text>{apiKey ? shortId(apiKey) : credential}</Text>
      </code>
      {holder && (
        <>
          {" "}
          of <Who {...holder} />
        </>
      )}
    </span>
  );
}

export function Controls() {
  const admin = useAdmin();
  const { skills } = useMe().agent;
  const controls = useGet<{ controls: Control[] }>("controls", 5000);
  const adding = (kind: Control["kind"]) => ({
    done: controls.reload,
    name: "control.add" as const,
    dryRun: true,
    body: (fields: Record<string, string>) => ({
      kind,
      // The dry run shows a likely mistake as a warning, so the operator who confirms has read it.
      force: true,
      ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value)),
    }),
  });
  const actions = (
    <>
      <Action label="Block a caller" title="Block a caller" {...adding("caller")}>
        <Field label="Agent" hint="Leave it empty to block a user through every agent.">
          <input name="agent" autocomplete="off" />
        </Field>
        <Field label="User" hint="Leave it empty to block the agent for every user.">
          <input name="user" autocomplete="off" />
        </Field>
      </Action>
      <Action label="Revoke a credential" title="Revoke a credential" {...adding("credential")}>
        <Field
          label="Credential"
          hint="An API key or its id, a token or its jti, or the thumbprint of a certificate or signing key. A secret is never stored."
        >
          <input name="credential" required autocomplete="off" />
        </Field>
      </Action>
      <Action label="Switch off a skill" title="Switch off a skill" {...adding("skill")}>
        <Field label="Skill">
          <select name="skill">
            {skills.map((id) => (
              <option key={id}>{id}</option>
            ))}
          </select>
        </Field>
      </Action>
    </>
  );
  const lift = (control: Control) =>
    control.tenant === "*" ? (
      <small>
        Lift it with <code>legate gate lift {control.id}</code>
      </small>
    ) : (
      <Action
        name="control.lift"
        id={control.id}
        title="Lift this control?"
        done={controls.reload}
        whatHappened={() => "Someone else has lifted this control."}
      >
        <p>
          <Target {...control} /> works again at once, unless something else stops it. Rejected tasks stay rejected.
        </p>
        {control.kind === "credential" && <p class="notice warn">If it leaked, it works for whoever has it.</p>}
      </Action>
    );
  return (
    <Page title="Controls" about="Stop something now, without a restart." actions={admin && actions}>
      <Load from={controls}>
        {({ controls }) => (
          <div class="card">
            <Table
              rows={controls}
              keyOf={({ id }) => id}
              columns={{
                Control: ({ kind }) => <Badge tone="bad">{KINDS[kind]}</Badge>,
                Target: (control) => <Target {...control} />,
                Tenant: ({ tenant }) => (tenant === "*" ? "Every tenant" : tenant),
                Since: ({ since }) => <Time at={since} />,
                Actions: admin && lift,
              }}
              empty={<Empty title="Nothing is stopped">No caller is blocked, and every skill is on.</Empty>}
            />
          </div>
        )}
      </Load>
    </Page>
  );
}
