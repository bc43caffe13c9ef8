import { useState } from "preact/hooks";
import type { showKey } from "#built/gate/identity/stored-keys.js";
import type { describeSigningKey } from "#built/keys/keyring.js";
import { relative, shortId } from "../format.js";
import { useGet } from "../load.js";
import { useAdmin } from "../me.js";
import { Action } from "../ui/action.js";
import { Field, Options } from "../ui/fields.js";
import { Card, Empty, Load, Page } from "../ui/page.js";
import { Table } from "../ui/table.js";
import { Badge, Tags, Time, Who } from "../ui/values.js";

type Life = Partial<Record<"createdAt" | "expiresAt" | "retiresAt" | "revokedAt", string>>;
type ApiKey = ReturnType<typeof showKey> & Life;
type SigningKey = ReturnType<typeof describeSigningKey> & Life;

function KeyState({ expiresAt, retiresAt, revokedAt }: Life) {
  const past = (time: string | undefined) => time !== undefined && Date.parse(time) <= Date.now();
  if (revokedAt) return <Badge tone="bad">Revoked</Badge>;
  if (past(expiresAt) || past(retiresAt)) return <Badge tone="plain">{past(expiresAt) ? "Expired" : "Retired"}</Badge>;
  return retiresAt ? <Badge tone="warn">Retires {relative(retiresAt)}</Badge> : <Badge tone="good">Active</Badge>;
}

export function Keys() {
  const admin = useAdmin();
  const keys = useGet<{ apiKeys: ApiKey[]; signingKeys: SigningKey[] }>("keys");
  const [secret, setSecret] = useState<string>();
  const showNewKey = ({ key }: { key: string }) => {
    setSecret(key);
    keys.reload();
  };

  const create = (
    <Action
      name="key.create"
      title="Create an API key"
      kind="primary"
      body={({ agent, scopes = "", life }) => ({
        agent,
        scopes: scopes.match(/[^\s,]+/g) ?? [],
        expiresIn: life || undefined,
      })}
      done={showNewKey}
    >
      <Field label="Calling agent">
        <input name="agent" required autocomplete="off" />
      </Field>
      <Field label="Scopes" hint="Separated by spaces. You can give only those that you hold.">
        <input name="scopes" autocomplete="off" />
      </Field>
      <Field label="Expires">
        <select name="life">
          <Options of={{ "90d": "In 90 days", "7d": "In 7 days", "365d": "In a year", "": "Never" }} />
        </select>
      </Field>
    </Action>
  );

  const manage = ({ id, retiresAt, revokedAt, ...key }: ApiKey) =>
    !revokedAt && (
      <span class="actions">
        {!retiresAt && (
          <Action
            name="key.rotate"
            id={id}
            title="Replace this key?"
            body={({ overlap }) => ({ overlap })}
            done={showNewKey}
          >
            <Field label="The old key works">
              <select name="overlap">
                <Options
                  of={{
                    "1d": "For one more day",
                    "1h": "For one more hour",
                    "7d": "For one more week",
                    "0s": "No longer",
                  }}
                />
              </select>
            </Field>
          </Action>
        )}
        <Action name="key.revoke" id={id} title="Revoke this key?" kind="danger" done={keys.reload}>
          <p>
            <Who {...key} /> loses access at once, and the tasks that this key started do not resume.
          </p>
        </Action>
      </span>
    );

  return (
    <Page title="Keys" about="How callers get in, and how this server signs." actions={admin && create}>
      {secret && (
        <div class="notice" role="status">
          <span>
            Copy this key now. It is not shown again. <code class="secret">{secret}</code>
          </span>
          <button type="button" onClick={() => setSecret(undefined)}>
            Done
          </button>
        </div>
      )}
      <Load from={keys}>
        {({ apiKeys, signingKeys }) => (
          <>
            <Card title="API keys">
              <Table
                rows={apiKeys}
                keyOf={({ id }) => id}
                columns={{
                  Key: ({ id }) => <code title={id}>{shortId(id)}</code>,
                  State: (key) => <KeyState {...key} />,
                  Caller: (key) => <Who {...key} />,
                  Scopes: ({ scopes }) => <Tags names={scopes} />,
                  Created: ({ createdAt }) => <Time at={createdAt} />,
                  Expires: ({ expiresAt }) => <Time at={expiresAt} />,
                  Actions: admin && manage,
                }}
                empty={<Empty title="No API keys">Keys that are written in legate.yaml are not listed here.</Empty>}
              />
            </Card>
            <Card title="Signing keys" about="They belong to the whole deployment, so only legate keys changes them.">
              <Table
                rows={signingKeys}
                keyOf={({ kid }) => kid}
                columns={{
                  Key: ({ kid }) => <code>{kid}</code>,
                  State: (key) => <KeyState {...key} />,
                  Algorithm: ({ algorithm }) => algorithm,
                  Created: ({ createdAt }) => <Time at={createdAt} />,
                }}
                empty={<Empty title="No signing keys" />}
              />
            </Card>
          </>
        )}
      </Load>
    </Page>
  );
}
