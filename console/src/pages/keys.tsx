import type { describeSigningKey } from "#built/keys/keyring.js";
import { relative, shortId } from "../format.js";
import { useGet } from "../load.js";
import { useAdmin } from "../me.js";
import { Card, Empty, Load, Page } from "../ui/page.js";
import { Table } from "../ui/table.js";
import { Badge, Tags, Time, Who } from "../ui/values.js";
import { type ApiKey, CreateKey, isPast, type KeyTimes, RevokeKey, RotateKey } from "./key-actions.js";

type SigningKey = ReturnType<typeof describeSigningKey> & KeyTimes;

function KeyState({ expiresAt, retiresAt, revokedAt, stoppedByControl }: KeyTimes & Pick<ApiKey, "stoppedByControl">) {
  if (revokedAt) return <Badge tone="bad">Revoked</Badge>;
  if (isPast(expiresAt)) return <Badge tone="plain">Expired</Badge>;
  if (isPast(retiresAt)) return <Badge tone="plain">Retired</Badge>;
  if (stoppedByControl) return <Badge tone="bad">Stopped by a control</Badge>;
  return retiresAt ? <Badge tone="warn">Retires {relative(retiresAt)}</Badge> : <Badge tone="good">Active</Badge>;
}

export function Keys() {
  const admin = useAdmin();
  const keys = useGet<{ apiKeys: ApiKey[]; signingKeys: SigningKey[] }>("keys", 5000);
  const manage = (key: ApiKey) =>
    !key.revokedAt && (
      <span class="actions">
        {!key.retiresAt && <RotateKey apiKey={key} done={keys.reload} />}
        <RevokeKey apiKey={key} done={keys.reload} />
      </span>
    );

  return (
    <Page
      title="Keys"
      about="How callers get in, and how this server signs."
      actions={admin && <CreateKey done={keys.reload} />}
    >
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
