import { hash } from "node:crypto";
import type { Secret } from "../keys/secret.js";
import type { Principal } from "../store/audit-record.js";
import { type ControlTarget, EVERY_TENANT } from "../store/controls.js";
import type { EndedKey } from "./identity/stored-keys.js";
import type { Session } from "./session.js";

/** Names cannot contain a line break, so keys are unambiguous. An empty agent or user matches any. */
const joinKey = (...names: string[]) => names.join("\n");

const ERASED_PREFIX = "erased:";
export const HASHED_PREFIX = "hashed:";

/** Returns the function that replaces an erased name in a block with a keyed hash, so that the block still works. */
export function createNameEraser(secret: Pick<Secret, "hasher">): (name: string) => string {
  const hash = secret.hasher("blocked name");
  return (name) => (name === "" || name.startsWith(ERASED_PREFIX) ? name : ERASED_PREFIX + hash(name));
}

/** An in-memory copy of the blocks, revocations and switched-off skills, because every request checks them. */
export class Restrictions {
  private stopped = { caller: new Set<string>(), credential: new Set<string>(), skill: new Set<string>() };
  private revokedKeys = new Set<string>();
  private retiringKeys = new Map<string, number>();
  private hasErasedNames = false;
  private hasHashedIds = false;

  constructor(private readonly eraseName: (name: string) => string) {}

  replace(controls: readonly (ControlTarget & { tenant: string })[], endedKeys: readonly EndedKey[]): void {
    this.stopped = { caller: new Set(), credential: new Set(), skill: new Set() };
    for (const control of controls) {
      for (const target of controlKeys(control)) this.stopped[control.kind].add(joinKey(control.tenant, target));
    }
    this.hasErasedNames = [...this.stopped.caller].some((key) => key.includes(ERASED_PREFIX));
    this.hasHashedIds = [...this.stopped.credential].some((key) => key.includes(HASHED_PREFIX));
    this.revokedKeys = new Set(endedKeys.filter((key) => key.revoked_at !== null).map(({ hash }) => hash));
    this.retiringKeys = new Map(
      endedKeys.flatMap(({ hash, retires_at }) => (retires_at === null ? [] : [[hash, retires_at]])),
    );
  }

  /** Whether the credential or the request's signing key has been revoked. A revocation also stops its tasks. */
  isRevoked({ caller, credentialId, signedBy }: Principal): boolean {
    if (credentialId !== undefined) {
      if (this.revokedKeys.has(credentialId) || this.hasRevocation(caller.tenant, credentialId)) return true;
    }
    return signedBy !== undefined && this.hasRevocation(caller.tenant, signedBy);
  }

  /** Also rejects a rotated key after its overlap. Its tasks continue, since a stored session has no credential. */
  readonly refusesCredential = (session: Session): boolean => {
    const retiresAt = session.credential && this.retiringKeys.get(session.credentialId ?? "");
    return (retiresAt !== undefined && retiresAt <= Date.now()) || this.isRevoked(session);
  };

  /** A block also matches an agent anywhere in the delegation chain. */
  isBlocked({ caller }: Principal): boolean {
    const blocked = this.stopped.caller;
    if (blocked.size === 0) return false;
    const { tenant, agent, user = "", chain } = caller;
    const forms = (name: string) => (this.hasErasedNames ? [name, this.eraseName(name)] : [name]);
    const users = ["", ...forms(user)];
    const stops = (name: string) => users.some((each) => isListed(blocked, tenant, joinKey(name, each)));
    return ["", agent, ...chain].flatMap(forms).some(stops);
  }

  isSwitchedOff({ caller }: Principal, skill: string): boolean {
    return isListed(this.stopped.skill, caller.tenant, skill);
  }

  private hasRevocation(tenant: string, id: string): boolean {
    const revoked = this.stopped.credential;
    return isListed(revoked, tenant, id) || (this.hasHashedIds && isListed(revoked, tenant, hashCredentialId(id)));
  }
}

function isListed(stopped: Set<string>, tenant: string, target: string): boolean {
  return stopped.size > 0 && (stopped.has(joinKey(tenant, target)) || stopped.has(joinKey(EVERY_TENANT, target)));
}

function controlKeys(control: ControlTarget): string[] {
  if (control.kind === "caller") return [joinKey(control.agent ?? "", control.user ?? "")];
  return control.kind === "skill" ? [control.skill] : credentialIds(control.credential);
}

/** Normalizes a pasted SHA-256 (any case, perhaps colons) to hex for API keys and base64url for certificates. */
export function credentialIds(written: string): string[] {
  const hex = written.toLowerCase().replace(/^sha256:|:/g, "");
  return /^[0-9a-f]{64}$/.test(hex) ? [written, hex, Buffer.from(hex, "hex").toString("base64url")] : [written];
}

/** Returns a form of an id that revokes the same credential, and is safe to store even if the "id" is really a secret. */
export function hashCredentialId(written: string): string {
  // The last form is the same however a SHA-256 was written.
  return HASHED_PREFIX + hash("sha256", credentialIds(written).at(-1) ?? written, "base64url");
}
