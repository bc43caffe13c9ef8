/** Describes whose data an erasure or an export applies to: one task, one user or one tenant. */

/** A user is identified by name within a tenant, whichever agent called. `issuer` separates users of the same name. */
export type DataSubject =
  | { kind: "task"; task: string }
  | { kind: "user"; tenant: string; user: string; issuer?: string | undefined }
  | { kind: "tenant"; tenant: string };

/** Returns a selected subject's cutoff: its rows with a lower id are selected. Returns undefined for other subjects. */
export type SubjectMatcher = (subject: DataSubject) => string | undefined;

export interface CallerNames {
  issuer?: string | undefined;
  agent: string;
  user?: string | undefined;
}

export const subjectKey = (subject: DataSubject): string =>
  JSON.stringify(subject, ["kind", "task", "tenant", "user", "issuer"]);

export const laterCutoff = (one: string, other = "") => (one > other ? one : other);

/** Returns the cutoff for the user on whose behalf a caller acts, or "" if that user is not selected. */
export function findUserCutoff(matcher: SubjectMatcher, tenant: string, identity: CallerNames): string {
  // If a token names only its subject, the subject is stored as the agent and there is no user.
  const user = identity.user ?? identity.agent;
  // A delegating Legate writes the user as "<issuer URI>#<name>".
  const [, homeIssuer, name] = /^([a-z][a-z\d+.-]*:[^#]+)#(.+)$/i.exec(user) ?? [];
  const names = [
    { user },
    { user, issuer: identity.issuer },
    ...(name ? [{ user: name }, { user: name, issuer: homeIssuer }] : []),
  ];
  return names.map((each) => matcher({ kind: "user", tenant, ...each })).reduce<string>(laterCutoff, "");
}
