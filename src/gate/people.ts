/** Decides whether two identities, perhaps from different issuers, are the same person. */
import { hash } from "node:crypto";
import type { Principal } from "../store/audit-record.js";

/** `auth.directories`: the issuers that share each user directory. */
export type Directories = Readonly<Record<string, readonly string[]>>;

/** For `unknown`, `reason` names the setting that would settle the question. */
export type PersonComparison = { result: "same" | "different" } | { result: "unknown"; reason: string };

/** The parts of an identity that a comparison needs. Names are hashed, so it can be stored. */
export interface Person {
  /** The issuer that named the user. */
  issuer: string;
  /** The hash of the user's id. Absent for a service. */
  id?: string | undefined;
  /** The hashes of every name that the credential has for its subject. */
  names: readonly string[];
  /** Set when other applications know the user by other ids. */
  pairwise?: true | undefined;
  /** Set when other APIs know the user by other ids. */
  idPerApi?: true | undefined;
  /** Set when another Legate server relayed the user. It passes on their id but none of their aliases. */
  isRelayed?: true | undefined;
}

export const hashName = (name: string): string => hash("sha256", name, "base64url").slice(0, 16);

/** A delegating Legate sends `ISSUER#USER`, or `URL#legate:KIND#USER` for the user of one of its own credentials. */
const DELEGATED_USER = /^([^#]+(?:#legate:[^#]+)?)#(.+)$/s;

export function toPerson({ issuer, caller, delegation, aliases = [], pairwise, idPerApi }: Principal): Person {
  const { agent, user } = caller;
  const [relayed, userIssuer = issuer, name = user] =
    (user && delegation?.via?.length && DELEGATED_USER.exec(user)) || [];
  // In a token with only `sub`, the subject is the agent.
  const names = [hashName(name ?? agent), ...aliases];
  return { issuer: userIssuer, id: name && names[0], names, pairwise, idPerApi, isRelayed: relayed ? true : undefined };
}

/** True for API keys, passwords and the like. The operator names their users, and is trusted to be consistent. */
const isLocal = (issuer: string) => /(^|#)legate:/.test(issuer);

export class People {
  constructor(private readonly directories: Directories = {}) {}

  /** `unknown` proves nothing either way, so callers must handle it apart from `same` and `different`. */
  compare(first: Principal, second: Principal): PersonComparison {
    if (first.caller.tenant !== second.caller.tenant) return { result: "different" };
    return this.comparePersons(toPerson(first), toPerson(second));
  }

  comparePersons(first: Person, second: Person): PersonComparison {
    const sharesIds = this.issuersSharingIds(first.issuer).includes(second.issuer);
    if (sharesIds && first.id !== undefined && first.id === second.id) return { result: "same" };
    if (!sharesIds && this.directory(first.issuer) && this.directory(second.issuer)) return { result: "different" };

    const isAcrossApis = (first.idPerApi && second.isRelayed) || (second.idPerApi && first.isRelayed);
    if (sharesIds && first.id && second.id && (first.pairwise !== second.pairwise || isAcrossApis)) {
      const reason = `${first.issuer} gives each application its own sub. In auth.issuers, set its provider, or set userClaim to a claim that is the same for all`;
      return { result: "unknown", reason };
    }
    const sharesName = first.names.some((name) => second.names.includes(name));
    if (sharesIds && sharesName) {
      const reason = `Their credentials share a name or an email address, but not a user id. Set provider or userClaim for ${first.issuer} in auth.issuers, and let the console take it from there`;
      return { result: "unknown", reason };
    }
    const areProviderUsers = [first, second].every(({ id, issuer }) => id !== undefined && !isLocal(issuer));
    if (sharesIds || !(sharesName || areProviderUsers)) return { result: "different" };
    const reason = `One is from ${first.issuer} and the other from ${second.issuer}. In auth.directories, list both under one name if they use the same user ids, or under two if nobody has an account at both`;
    return { result: "unknown", reason };
  }

  /** Returns the issuers that use the same user ids as this one, including itself. */
  issuersSharingIds(issuer: string): readonly string[] {
    return this.directory(issuer) ?? [issuer];
  }

  private directory(issuer: string): readonly string[] | undefined {
    return Object.values(this.directories).find((issuers) => issuers.includes(issuer));
  }
}
