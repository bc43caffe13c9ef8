/** The transitions of a peer's status. Each is a pure function from the stored peer to the update to commit. */
import type { AuditRecord, Principal } from "../store/audit-record.js";
import { resetCounts } from "./counts.js";
import { PeerError } from "./errors.js";
import type { Finding } from "./link.js";
import { accepted, changeOf, differenceOf, type Pin } from "./pin.js";
import type { Peer, Update } from "./records.js";

const record = (action: string, { name }: Peer, detail: AuditRecord["detail"] = {}, by?: Principal): AuditRecord => ({
  action,
  by,
  detail: { peer: name, ...detail },
});

/** Pins a first card, accepts a descriptive change, and quarantines the peer on any other change. */
export function verified(peer: Peer, finding: Finding): Update {
  const { pin, status } = peer;
  const seen = finding.problem === undefined ? finding.seen : undefined;
  const difference = pin && seen ? differenceOf(pin, seen) : [];
  const result = !seen ? "refused" : difference.length > 0 ? "changed" : seen.key ? "verified" : "unsigned";
  const audit = [record("peer.verify", peer, { result, key: seen?.key })];
  if (seen && difference.length === 0) {
    const next = { ...seen, origins: pin?.origins ?? [] };
    // If a quarantined peer's card matches the pin again, it stays quarantined until an operator has seen the change.
    return status !== "active" || isSame(pin, next) ? { audit } : { peer: { ...peer, pin: next }, audit };
  }
  const change = changeOf(difference, finding.problem);
  if (!pin || change.id === peer.change?.id) return { audit };
  audit.push(record("peer.quarantine", peer, { change: change.id }));
  return { peer: { ...peer, status: status === "revoked" ? status : "quarantined", change }, audit };
}

/** Adopts the pin from a trusted remote registry, without verifying it again. */
export function followed(peer: Peer, pin: Pin): Update {
  const audit = [record("peer.verify", peer, { result: "registry", key: pin.key })];
  return isSame(peer.pin, pin) ? { audit } : { peer: { ...peer, pin }, audit };
}

export function revoked(peer: Peer, by: Principal | undefined): Update {
  if (peer.status === "revoked") return { audit: [] };
  return { peer: { ...peer, status: "revoked" }, audit: [record("peer.revoke", peer, {}, by)] };
}

/** `shown` is the id of the change that the operator saw. Throws if the card now has a different change. */
export function approved(peer: Peer, finding: Finding | undefined, shown?: string, by?: Principal): Update {
  if (finding?.problem !== undefined) throw unverified(peer, finding.problem);
  const difference = peer.pin && finding ? differenceOf(peer.pin, finding.seen) : [];
  if (difference.length > 0 && changeOf(difference).id !== shown) {
    const advice = "Review it with legate peers show, then approve again";
    throw new PeerError("PEER_CHANGED", `The peer ${peer.name} has a change that has not been shown yet. ${advice}`);
  }
  const pin = finding ? accepted(peer.pin, finding.seen) : peer.pin;
  return {
    peer: { ...peer, status: "active", pin, change: undefined },
    changes: [resetCounts(peer.name)],
    audit: [record("peer.approve", peer, { change: shown, key: pin?.key }, by)],
  };
}

export const unverified = ({ name }: Pick<Peer, "name">, problem: string): PeerError =>
  new PeerError("PEER_UNVERIFIED", `The card of the peer ${name} cannot be used. ${problem}`);

export function checkActive({ name, status }: Peer): void {
  if (status === "revoked") throw new PeerError("PEER_REVOKED", `An operator has revoked the peer ${name}`);
  if (status === "quarantined") {
    const advice = `See legate peers show ${name}, and accept the change with legate peers approve ${name}`;
    throw new PeerError("PEER_QUARANTINED", `The peer ${name} has changed and is in quarantine. ${advice}`);
  }
}

const isSame = (a: Pin | undefined, b: Pin) => JSON.stringify(a) === JSON.stringify(b);
