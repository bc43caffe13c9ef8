/** API keys in the store. Only a key's hash is stored, so the key can be shown only once. */
import sql, { type Sql } from "sql-template-tag";
import { isoTimes, type Vault } from "../../keys/vault.js";
import type { Principal } from "../../store/audit-record.js";
import { inTenant } from "../../store/controls.js";
import { isId, newId } from "../../store/ids.js";
import { commitRevision } from "../../store/revision.js";
import { generateApiKey, generateDevelopmentKey, hashApiKey } from "./api-keys.js";
import type { ApiKey } from "./config.js";

export type KeyGrant = Omit<ApiKey, "hash">;

export interface StoredKey extends ApiKey {
  id: string;
  createdAt: number;
  /** Set once the key has been rotated: when it stops working. */
  retiresAt?: number;
  revokedAt?: number;
}

interface ApiKeyRow {
  id: string;
  hash: string;
  sealed: string;
  created_at: number;
  retires_at: number | null;
  revoked_at: number | null;
}

/** A key that has been revoked or rotated. */
export type EndedKey = Pick<ApiKeyRow, "hash" | "retires_at" | "revoked_at">;

const auditedAs = ({ tenant, agent, user }: KeyGrant) => ({ tenant, target: { agent, user } });

/** Whether a key has not been revoked, has not expired, and is not past the overlap of a rotation. */
export const isWorking = ({ revokedAt, retiresAt, expiresAt }: StoredKey): boolean =>
  revokedAt === undefined && [retiresAt, expiresAt].every((end) => end === undefined || end > Date.now());

export class StoredKeys {
  constructor(private readonly vault: Vault) {}

  /** Also finds revoked and rotated keys. `Restrictions` rejects those, using `listEnded`. */
  readonly find = async (hash: string): Promise<ApiKey | undefined> => {
    const [row] = await this.selectRows(sql`hash = ${hash}`);
    return row && { ...this.openGrant(row), hash };
  };

  listEnded(): Promise<EndedKey[]> {
    return this.vault.database.read(sql`
      SELECT hash, retires_at, revoked_at FROM api_keys WHERE retires_at IS NOT NULL OR revoked_at IS NOT NULL`);
  }

  async list(tenant?: string): Promise<StoredKey[]> {
    return (await this.selectRows(sql`TRUE ${inTenant(tenant)} ORDER BY id`)).map((row) => this.toStoredKey(row));
  }

  async get(id: string, tenant?: string): Promise<StoredKey | undefined> {
    const [row] = isId(id) ? await this.selectRows(sql`id = ${id} ${inTenant(tenant)}`) : [];
    return row && this.toStoredKey(row);
  }

  async create(grant: KeyGrant, by?: Principal): Promise<{ id: string; key: string }> {
    const { id, key, query } = this.prepareKey(grant);
    const detail = { apiKey: id, scopes: grant.scopes.join(" ") };
    // Other nodes need no notification, since they look a key up on first use.
    await this.vault.commits.commit([{ query }], [{ action: "key.create", by, ...auditedAs(grant), detail }]);
    return { id, key };
  }

  /** Creates a replacement. The old key works for `overlap` ms more. Returns undefined if it had already ended. */
  async rotate(old: StoredKey, overlap: number, by?: Principal): Promise<{ id: string; key: string } | undefined> {
    const { id, key, query } = this.prepareKey(old);
    const retire = sql`UPDATE api_keys SET retires_at = ${Date.now() + overlap}
      WHERE id = ${old.id} AND retires_at IS NULL AND revoked_at IS NULL`;
    const record = { action: "key.rotate", by, ...auditedAs(old), detail: { apiKey: id, replaces: old.id } };
    const rotated = await commitRevision(this.vault, [{ query: retire, required: true }, { query }], [record]);
    return rotated ? { id, key } : undefined;
  }

  async revoke(key: StoredKey, by?: Principal): Promise<void> {
    const { id } = key;
    const query = sql`UPDATE api_keys SET revoked_at = ${Date.now()} WHERE id = ${id} AND revoked_at IS NULL`;
    const record = { action: "key.revoke", by, ...auditedAs(key), detail: { apiKey: id } };
    await commitRevision(this.vault, [{ query, required: true }], [record]);
  }

  /** Revokes a key and erases its caller's names. The row stays, so that cached sessions are still rejected. */
  async erase(id: string): Promise<void> {
    const [row] = await this.selectRows(sql`id = ${id}`);
    if (!row) return;
    const grant = { tenant: this.openGrant(row).tenant, agent: "erased", scopes: [] };
    const sealed = this.vault.secret.seal(JSON.stringify(grant), this.sealContext(row.hash));
    const query = sql`UPDATE api_keys SET sealed = ${sealed}, revoked_at = coalesce(revoked_at, ${Date.now()}) WHERE id = ${id}`;
    await commitRevision(this.vault, [{ query }], []);
  }

  private prepareKey({ tenant, agent, user, scopes, expiresAt, makers }: KeyGrant) {
    const id = newId();
    const key = this.vault.environment === "development" ? generateDevelopmentKey() : generateApiKey();
    const hash = hashApiKey(key);
    const grant = JSON.stringify({ tenant, agent, user, scopes, expiresAt, makers });
    const sealed = this.vault.secret.seal(grant, this.sealContext(hash));
    const query = sql`INSERT INTO api_keys VALUES (${id}, ${hash}, ${tenant}, ${sealed}, ${Date.now()}, NULL, NULL)`;
    return { id, key, query };
  }

  private selectRows(where: Sql): Promise<ApiKeyRow[]> {
    return this.vault.database.read(sql`SELECT * FROM api_keys WHERE ${where}`);
  }

  private toStoredKey(row: ApiKeyRow): StoredKey {
    const { id, created_at, retires_at, revoked_at } = row;
    return {
      id,
      hash: row.hash,
      ...this.openGrant(row),
      createdAt: created_at,
      retiresAt: retires_at ?? undefined,
      revokedAt: revoked_at ?? undefined,
    };
  }

  private openGrant({ hash, sealed }: ApiKeyRow): KeyGrant {
    return JSON.parse(this.vault.secret.openTrusted(sealed, this.sealContext(hash)));
  }

  private sealContext(hash: string): string {
    return `api-key ${this.vault.environment} ${hash}`;
  }
}

/** Formats a key for the API and the command line. */
export function showKey({ createdAt, expiresAt, retiresAt, revokedAt, makers: _, hash: _hash, ...key }: StoredKey) {
  return { ...key, ...isoTimes({ createdAt, expiresAt, retiresAt, revokedAt }) };
}
