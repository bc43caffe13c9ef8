/** API keys in the store. Only a key's hash is stored, so the key can be shown only once. */
import sql, { type Sql } from "sql-template-tag";
import { isoTimes, type Vault } from "../../keys/vault.js";
import type { Principal } from "../../store/audit-record.js";
import { inTenant } from "../../store/controls.js";
import { isId, newId } from "../../store/ids.js";
import { revise } from "../../store/revision.js";
import { generateApiKey, generateDevelopmentKey, hashApiKey } from "./api-keys.js";
import type { ApiKey } from "./config.js";

export type KeyGrant = Omit<ApiKey, "hash">;

export interface StoredKey extends KeyGrant {
  id: string;
  createdAt: number;
  /** Set once the key has been rotated: when it stops working. */
  retiresAt?: number;
  revokedAt?: number;
}

interface Row {
  id: string;
  hash: string;
  sealed: string;
  created_at: number;
  retires_at: number | null;
  revoked_at: number | null;
}

/** A key that has been revoked or rotated. */
export type EndedKey = Pick<Row, "hash" | "retires_at" | "revoked_at">;

export class StoredKeys {
  constructor(private readonly vault: Vault) {}

  /** Also finds revoked and rotated keys. `Restrictions` rejects those, using `listEnded`. */
  readonly find = async (hash: string): Promise<ApiKey | undefined> => {
    const [row] = await this.rows(sql`hash = ${hash}`);
    return row && { ...this.grantOf(row), hash };
  };

  ended(): Promise<EndedKey[]> {
    return this.vault.database.read(sql`
      SELECT hash, retires_at, revoked_at FROM api_keys WHERE retires_at IS NOT NULL OR revoked_at IS NOT NULL`);
  }

  async list(tenant?: string): Promise<StoredKey[]> {
    return (await this.rows(sql`TRUE ${inTenant(tenant)} ORDER BY id`)).map((row) => this.describe(row));
  }

  async get(id: string, tenant?: string): Promise<StoredKey | undefined> {
    const [row] = isId(id) ? await this.rows(sql`id = ${id} ${inTenant(tenant)}`) : [];
    return row && this.describe(row);
  }

  async create(grant: KeyGrant, by?: Principal): Promise<{ id: string; key: string }> {
    const { id, key, query } = this.make(grant);
    const detail = { apiKey: id, scopes: grant.scopes.join(" ") };
    // Other nodes need no notification, since they look a key up on first use.
    await this.vault.commits.commit([{ query }], [{ action: "key.create", by, tenant: grant.tenant, detail }]);
    return { id, key };
  }

  /** Creates a replacement. The old key works for `overlap` ms more. Returns undefined if it had already ended. */
  async rotate(old: StoredKey, overlap: number, by?: Principal): Promise<{ id: string; key: string } | undefined> {
    const { id, key, query } = this.make(old);
    const retire = sql`UPDATE api_keys SET retires_at = ${Date.now() + overlap}
      WHERE id = ${old.id} AND retires_at IS NULL AND revoked_at IS NULL`;
    const record = { action: "key.rotate", by, tenant: old.tenant, detail: { apiKey: id, replaces: old.id } };
    const rotated = await revise(this.vault, [{ query: retire, required: true }, { query }], [record]);
    return rotated ? { id, key } : undefined;
  }

  async revoke({ id, tenant }: StoredKey, by?: Principal): Promise<void> {
    const query = sql`UPDATE api_keys SET revoked_at = ${Date.now()} WHERE id = ${id} AND revoked_at IS NULL`;
    const record = { action: "key.revoke", by, tenant, detail: { apiKey: id } };
    await revise(this.vault, [{ query, required: true }], [record]);
  }

  /** Revokes a key and erases its caller's names. The row stays, so that cached sessions are still rejected. */
  async erase(id: string): Promise<void> {
    const [row] = await this.rows(sql`id = ${id}`);
    if (!row) return;
    const grant = { tenant: this.grantOf(row).tenant, agent: "erased", scopes: [] };
    const sealed = this.vault.secret.seal(JSON.stringify(grant), this.context(row.hash));
    const query = sql`UPDATE api_keys SET sealed = ${sealed}, revoked_at = coalesce(revoked_at, ${Date.now()}) WHERE id = ${id}`;
    await revise(this.vault, [{ query }], []);
  }

  private make({ tenant, agent, user, scopes, expiresAt, makers }: KeyGrant) {
    const id = newId();
    const key = this.vault.environment === "development" ? generateDevelopmentKey() : generateApiKey();
    const hash = hashApiKey(key);
    const grant = JSON.stringify({ tenant, agent, user, scopes, expiresAt, makers });
    const sealed = this.vault.secret.seal(grant, this.context(hash));
    const query = sql`INSERT INTO api_keys VALUES (${id}, ${hash}, ${tenant}, ${sealed}, ${Date.now()}, NULL, NULL)`;
    return { id, key, query };
  }

  private rows(where: Sql): Promise<Row[]> {
    return this.vault.database.read(sql`SELECT * FROM api_keys WHERE ${where}`);
  }

  private describe(row: Row): StoredKey {
    const { id, created_at, retires_at, revoked_at } = row;
    return {
      id,
      ...this.grantOf(row),
      createdAt: created_at,
      retiresAt: retires_at ?? undefined,
      revokedAt: revoked_at ?? undefined,
    };
  }

  private grantOf({ hash, sealed }: Row): KeyGrant {
    return JSON.parse(this.vault.secret.openTrusted(sealed, this.context(hash)));
  }

  private context(hash: string): string {
    return `api-key ${this.vault.environment} ${hash}`;
  }
}

/** Formats a key for the API and the command line. */
export function showKey({ createdAt, expiresAt, retiresAt, revokedAt, makers: _, ...key }: StoredKey) {
  return { ...key, ...isoTimes({ createdAt, expiresAt, retiresAt, revokedAt }) };
}
