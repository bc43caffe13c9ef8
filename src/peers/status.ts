/** The transitions of a peer's status. Each is a pure function from the stored peer to the update to commit. */
import type { AuditRecord, Principal } from "../store/audit-record.js";
import { resetCounts } from "./counts.js";
import { PeerError } from "./errors.js";
import type { CardCheck } from "./link.js";
import type { Peer, PeerUpdate } from "./peer-store.js";
import { createChange, createPin, diffCards, type Pin } from "./pin.js";

const record = (action: string, { name }: Peer, detail: AuditRecord["detail"] = {}, by?: Principal): AuditRecord => ({
  action,
  by,
  detail: { peer: name, ...detail },
});

/** Pins a first card, accepts a descriptive change, and quarantines the peer on any other change. */
export function applyCardCheck(peer: Peer, check: CardCheck): PeerUpdate {
  const { pin, status } = peer;
  const seen = check.problem === undefined ? check.seen : undefined;
  const difference = pin && seen ? diffCards(pin, seen) : [];
  const result = !seen ? "refused" : difference.length > 0 ? "changed" : seen.key ? "verified" : "unsigned";
  const audit = [record("peer.verify", peer, { result, key: seen?.key })];
  if (seen && difference.length === 0) {
    const next = { ...seen, origins: pin?.origins ?? [] };
    // If a quarantined peer's card matches the pin again, it stays quarantined until an operator has seen the change.
    return status !== "active" || isSame(pin, next) ? { audit } : { peer: { ...peer, pin: next }, audit };
  }
  const change = createChange(difference, check.problem);
  if (!pin || change.id === peer.change?.id) return { audit };
  audit.push(record("peer.quarantine", peer, { change: change.id }));
  return { peer: { ...peer, status: status === "revoked" ? status : "quarantined", change }, audit };
}

/** Adopts the pin from a trusted remote registry, without verifying it again. */
export function applyRemotePin(peer: Peer, pin: Pin): PeerUpdate {
  const audit = [record("peer.verify", peer, { result: "registry", key: pin.key })];
  return isSame(peer.pin, pin) ? { audit } : { peer: { ...peer, pin }, audit };
}

export function revokePeer(peer: Peer, by: Principal | undefined): PeerUpdate {
  if (peer.status === "revoked") return { audit: [] };
  return { peer: { ...peer, status: "revoked" }, audit: [record("peer.revoke", peer, {}, by)] };
}

/** `shown` is the id of the change that the operator saw. Throws if the card now has a different change. */
export function approvePeer(peer: Peer, check: CardCheck | undefined, shown?: string, by?: Principal): PeerUpdate {
  if (check?.problem !== undefined) throw unverifiedError(peer, check.problem);
  const difference = peer.pin && check ? diffCards(peer.pin, check.seen) : [];
  if (difference.length > 0 && createChange(difference).id !== shown) {
    const advice = "Review it with legate peers show, then approve again";
    throw new PeerError("PEER_CHANGED", `The peer ${peer.name} has a change that has not been shown yet. ${advice}`);
  }
  const pin = check ? createPin(peer.pin, check.seen) : peer.pin;
  return {
    peer: { ...peer, status: "active", pin, change: undefined },
    changes: [resetCounts(peer.name)],
    audit: [record("peer.approve", peer, { change: shown, key: pin?.key }, by)],
  };
}

export const unverifiedError = ({ name }: Pick<Peer, "name">, problem: string): PeerError =>
  new PeerError("PEER_UNVERIFIED", `The card of the peer ${name} cannot be used. ${problem}`);

export function checkActive({ name, status }: Peer): void {
  if (status === "revoked") throw new PeerError("PEER_REVOKED", `An operator has revoked the peer ${name}`);
  if (status === "quarantined") {
    const advice = `See legate peers show ${name}, and accept the change with legate peers approve ${name}`;
    throw new PeerError("PEER_QUARANTINED", `The peer ${name} has changed and is in quarantine. ${advice}`);
  }
}

const isSame = (a: Pin | undefined, b: Pin) => JSON.stringify(a) === JSON.stringify(b);
