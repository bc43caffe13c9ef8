/** Records erasures. Subjects are stored as keyed hashes, so only the secret can show whether one was erased. */
import sql from "sql-template-tag";
import type { Principal } from "./audit-record.js";
import { type DataSubject, findUserCutoff, type SubjectMatcher, subjectKey } from "./data-subject.js";
import type { Change, Database } from "./database.js";
import { idAt, newId } from "./ids.js";

/** The part of the deployment's `Secret` that this file needs. */
interface ErasureSecret {
  hasher(purpose: string): (text: string) => string;
  /** The first root key, since a record may be applied to a backup that predates a rotation. */
  permanent: { mac(purpose: string, text: string): string };
}

export interface Erasure {
  id: string;
  kind: DataSubject["kind"];
  subject: string;
  /** The erasure does not cover data created after this time. */
  at: number;
}

export function newErasure(secret: ErasureSecret, subject: DataSubject): Erasure {
  return { id: newId(), kind: subject.kind, subject: secret.hasher("erasure")(subjectKey(subject)), at: Date.now() };
}

/** Adds a MAC. Without it, a record from another deployment would match nobody yet appear to have been applied. */
export function signErasure(secret: ErasureSecret, { id, kind, subject, at }: Erasure): Erasure & { mac: string } {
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

export function matchErasures(secret: ErasureSecret, erasures: readonly Erasure[]): SubjectMatcher {
  const hash = secret.hasher("erasure");
  const kinds = new Set(erasures.map(({ kind }) => kind));
  const cutoffs = new Map(erasures.toSorted((a, b) => a.at - b.at).map(({ subject, at }) => [subject, idAt(at + 1)]));
  return (subject) => (kinds.has(subject.kind) ? cutoffs.get(hash(subjectKey(subject))) : undefined);
}

/** Whether a caller is covered by an erasure that started or finished at or after `time`. */
export async function erasedSince(
  database: Database,
  secret: ErasureSecret,
  { issuer, caller }: Principal,
  time: number,
) {
  const erasures = await database.read<Erasure>(sql`SELECT * FROM erasures WHERE at >= ${time}`);
  const matcher = matchErasures(secret, erasures);
  const { tenant, agent, user } = caller;
  return Boolean(matcher({ kind: "tenant", tenant }) || findUserCutoff(matcher, tenant, { issuer, agent, user }));
}
