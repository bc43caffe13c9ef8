/** The record of erasures. It names nobody: only the deployment's secret can tell whether a subject is in it. */
import sql from "sql-template-tag";
import type { Principal } from "./audit-record.js";
import { limitFor, nameOf, type Subject, type Wanted } from "./data-subject.js";
import type { Change, Database } from "./database.js";
import { idAt, newId } from "./ids.js";

/** What is needed of the deployment's secret. */
interface Secret {
  hasher(purpose: string): (text: string) => string;
  /** A record is also applied to a backup from before a rotation, which has no later key. */
  permanent: { mac(purpose: string, text: string): string };
}

export interface Erasure {
  id: string;
  kind: Subject["kind"];
  subject: string;
  /** What was made after this time is not covered. */
  at: number;
}

/** An erasure as it is kept outside the store. */
export interface SignedErasure extends Erasure {
  mac: string;
}

export function newErasure(secret: Secret, subject: Subject): Erasure {
  return { id: newId(), kind: subject.kind, subject: secret.hasher("erasure")(nameOf(subject)), at: Date.now() };
}

/** Under another secret a record would match nobody, and seem to have been applied. The MAC tells. */
export function signErasure(secret: Secret, { id, kind, subject, at }: Erasure): SignedErasure {
  return { id, kind, subject, at, mac: secret.permanent.mac("erasure", JSON.stringify([id, kind, subject, at])) };
}

export function putErasure({ id, kind, subject, at }: Erasure, finished: boolean): Change {
  return {
    query: sql`INSERT INTO erasures VALUES (${id}, ${kind}, ${subject}, ${at}, ${Number(finished)})
      ON CONFLICT (id) DO UPDATE SET at = excluded.at, finished = excluded.finished`,
  };
}

export function listErasures(database: Database): Promise<(Erasure & { finished: number })[]> {
  return database.read(sql`SELECT id, kind, subject, at, finished FROM erasures ORDER BY id`);
}

/** Selects what these erasures removed. */
export function wantedBy(secret: Secret, erasures: readonly Erasure[]): Wanted {
  const hash = secret.hasher("erasure");
  const kinds = new Set(erasures.map(({ kind }) => kind));
  const limits = new Map(erasures.toSorted((a, b) => a.at - b.at).map(({ subject, at }) => [subject, idAt(at + 1)]));
  return (subject) => (kinds.has(subject.kind) ? limits.get(hash(nameOf(subject))) : undefined);
}

/** Whether a caller is covered by an erasure that began or ended since a time. */
export async function erasedSince(database: Database, secret: Secret, { issuer, caller }: Principal, time: number) {
  const erasures = await database.read<Erasure>(sql`SELECT * FROM erasures WHERE at >= ${time}`);
  const wanted = wantedBy(secret, erasures);
  const { tenant, agent, user } = caller;
  return Boolean(wanted({ kind: "tenant", tenant }) || limitFor(wanted, tenant, { issuer, agent, user }));
}
