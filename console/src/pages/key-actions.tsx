/** The dialogs that create, rotate and revoke an API key. */
import { useState } from "preact/hooks";
import type { StatedEffect } from "#built/admin/stated-effect.js";
import type { showKey } from "#built/gate/identity/stored-keys.js";
import { shortId } from "../format.js";
import { Action, Effect } from "../ui/action.js";
import { Field, Options } from "../ui/fields.js";
import { Who } from "../ui/values.js";

export type KeyTimes = Partial<Record<"createdAt" | "expiresAt" | "retiresAt" | "revokedAt", string>>;
export type ApiKey = ReturnType<typeof showKey> & KeyTimes & { stoppedByControl?: true };

interface NewKey {
  id: string;
  key: string;
  agent: string;
}

export const isPast = (time: string | undefined): boolean => time !== undefined && Date.parse(time) <= Date.now();

const LIFETIMES = { "90d": "In 90 days", "7d": "In 7 days", "365d": "In a year" };
const OVERLAPS = { "1d": "For one more day", "1h": "For one more hour", "7d": "For one more week", "0s": "No longer" };

function Secret({ made: { id, key, agent } }: { made: NewKey }) {
  const [note, setNote] = useState("");
  async function copy() {
    try {
      await navigator.clipboard.writeText(key);
      setNote("Copied.");
    } catch {
      // Browsers offer the clipboard only over HTTPS and on localhost.
      setNote("The browser did not allow that. Select the key, and copy it by hand.");
    }
  }
  return (
    <>
      <p>
        Key <code>{shortId(id)}</code> of <Who agent={agent} />. Copy this key now. It is not shown again.
      </p>
      <code class="secret code">{key}</code>
      <p>
        <button type="button" class="primary" onClick={copy}>
          Copy
        </button>{" "}
        {note}
      </p>
    </>
  );
}

export const CreateKey = ({ done }: { done(): void }) => (
  <Action<NewKey>
    name="key.create"
    title="Create an API key"
    kind="primary"
    body={({ agent = "", scopes = "", expiresIn }) => ({
      agent: agent.trim(),
      scopes: scopes.match(/[^\s,]+/g) ?? [],
      expiresIn: expiresIn || undefined,
    })}
    result={(made, { agent = "" }) => <Secret made={{ ...made, agent }} />}
    done={done}
  >
    <Field label="Calling agent">
      <input name="agent" required autocomplete="off" />
    </Field>
    <Field label="Scopes" hint="Separated by spaces. You can give only those that you hold.">
      <input name="scopes" autocomplete="off" />
    </Field>
    <Field label="Expires">
      <select name="expiresIn">
        <Options of={{ ...LIFETIMES, "": "Never" }} />
      </select>
    </Field>
  </Action>
);

export function RotateKey({ apiKey: { id, agent, expiresAt }, done }: { apiKey: ApiKey; done(): void }) {
  const expired = isPast(expiresAt);
  const unchanged = { "": expiresAt ? "When the old key would" : "Never" };
  return (
    <Action<NewKey & StatedEffect>
      name="key.rotate"
      id={id}
      title={`Replace the key ${shortId(id)}?`}
      dryRun
      body={({ overlap, expiresIn }) => ({ overlap, expiresIn: expiresIn || undefined })}
      result={({ effect, warnings, ...made }) => (
        <>
          <Secret made={{ ...made, agent }} />
          <Effect effect={effect} warnings={warnings} />
        </>
      )}
      whatHappened={() => "Someone else has rotated or revoked this key."}
      done={done}
    >
      {!expired && (
        <Field label="The old key works">
          <select name="overlap">
            <Options of={OVERLAPS} />
          </select>
        </Field>
      )}
      <Field label="The new key expires">
        <select name="expiresIn">
          <Options of={expired ? LIFETIMES : { ...unchanged, ...LIFETIMES }} />
        </select>
      </Field>
    </Action>
  );
}

export const RevokeKey = ({ apiKey: { id }, done }: { apiKey: ApiKey; done(): void }) => (
  <Action
    name="key.revoke"
    id={id}
    title={`Revoke the key ${shortId(id)}?`}
    kind="danger"
    dryRun
    body={({ all }) => ({ all })}
    whatHappened={() => "Someone else has revoked this key."}
    done={done}
  >
    <Field label="Keys to revoke">
      <select name="all">
        <Options of={{ false: "Only this key", true: "Every listed key of this caller" }} />
      </select>
    </Field>
  </Action>
);
