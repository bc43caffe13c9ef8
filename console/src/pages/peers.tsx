import type { Health } from "#built/peers/health.js";
import type { summarizePeer } from "#built/peers/listing.js";
import { number, sentence } from "../format.js";
import { useGet } from "../load.js";
import { useAdmin } from "../me.js";
import { Action } from "../ui/action.js";
import { Diff } from "../ui/diff.js";
import { Card, Empty, Load, Page } from "../ui/page.js";
import { Text } from "../ui/text.js";
import { Badge, EffectTag, Facts, Tags, Time } from "../ui/values.js";

type Peer = Awaited<ReturnType<typeof summarizePeer>> & { health?: Health };

/** In the order in which they need attention. */
const TONES = { quarantined: "warn", active: "good", revoked: "bad" } as const;

export function Peers() {
  const list = useGet<{ peers: Peer[] }>("peers?health=true", 2000);
  return (
    <Page
      title="Peers"
      about="The agents that this one may call. One whose card changes is not called until you accept that."
    >
      <Load from={list}>
        {({ peers }) =>
          peers.length === 0 ? (
            <Empty title="No peers">
              Name one under <code>peers</code> in legate.yaml, or run <code>legate peers add</code>.
            </Empty>
          ) : (
            Object.keys(TONES)
              .flatMap((status) => peers.filter((peer) => peer.status === status))
              .map((peer) => <PeerCard key={peer.name} peer={peer} changed={list.reload} />)
          )
        }
      </Load>
    </Page>
  );
}

function Status({ status, problem, health, counts }: Peer) {
  if (status !== "active") return <Badge tone={TONES[status]}>{sentence(status)}</Badge>;
  if (problem ?? health?.problem) return <Badge tone="bad">Unavailable</Badge>;
  if (!health) return <Badge tone="plain">Checking…</Badge>;
  if (counts.failures > 0) return <Badge tone="warn">Active, with failed calls</Badge>;
  return <Badge tone="good">Active</Badge>;
}

function PeerCard({ peer, changed }: { peer: Peer; changed(): void }) {
  const { name, status, url, effect, trust, auth, signingKey, skills, counts, change, health } = peer;
  const problem = change?.problem ?? peer.problem ?? health?.problem;
  const actions = useAdmin() && (
    <>
      {status !== "revoked" && (
        <>
          <Action<Peer>
            name="peer.verify"
            id={name}
            title={`Fetch and verify the card of ${name}?`}
            done={changed}
            result={(checked) => <p>The card was read. The peer is {checked.status}.</p>}
          >
            <p>If more than its descriptions has changed, the peer is quarantined.</p>
          </Action>
          <Action name="peer.revoke" id={name} title={`Revoke ${name}?`} kind="danger" done={changed}>
            <p>No task of any tenant can call it until it is restored.</p>
          </Action>
        </>
      )}
      {status !== "active" && (
        // The id is that of the change on this page, so a later one is refused.
        <Action
          name="peer.approve"
          id={name}
          label={status === "revoked" ? "Restore" : undefined}
          title={`Trust ${name} as it is now?`}
          kind="primary"
          body={() => ({ change: change?.id })}
          version={`${status} ${change?.id}`}
          whatHappened={() => "The card has changed again, or someone else has decided. Close this to see what is new."}
          done={changed}
        >
          <p>Tasks of every tenant will call it, with their data and its credentials.</p>
        </Action>
      )}
    </>
  );
  const title = (
    <span class="actions">
      {name} <Status {...peer} />
    </span>
  );
  return (
    <Card title={title} actions={actions}>
      <div class="body">
        <code>
          <Text>{url ?? `Found through the registry ${peer.registry}`}</Text>
        </code>
        <Facts
          of={{
            "Can at most": <EffectTag effect={effect} />,
            Trust: sentence(trust),
            Credential: auth,
            Card: signingKey ? <span title={signingKey}>Signed</span> : "Not signed",
            Skills: <Tags names={skills.map(({ id }) => id)} />,
            "Calls in the last hour": `${number(counts.calls)}, ${number(counts.failures)} failed`,
            Violations: number(counts.violations),
            Checked: health && <Time at={health.checkedAt} />,
            Changed: change && <Time at={change.seenAt} />,
          }}
        />
        {problem && (
          <p class="notice bad">
            <Text>{problem}</Text>
          </p>
        )}
      </div>
      {change && change.difference.length > 0 && <Diff fields={change.difference} />}
    </Card>
  );
}
