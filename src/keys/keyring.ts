/** The deployment's signing keys, which are stored encrypted and shared by all of its nodes. */
import sql from "sql-template-tag";
import type { AuditRecord } from "../store/audit-record.js";
import type { Write } from "../store/database.js";
import { commitRevision } from "../store/revision.js";
import { generateSigningJwk, importSigningKey, type SigningKey } from "./signing-key.js";
import { isoTimes, type Vault } from "./vault.js";

export interface StoredSigningKey extends SigningKey {
  generation: number;
  createdAt: number;
  /** When this key stops being published. Set once a newer key has replaced it. */
  retiresAt?: number | undefined;
  revokedAt?: number | undefined;
}

type Row = {
  generation: number;
  sealed: string;
  created_at: number;
  retires_at: number | null;
  revoked_at: number | null;
};

export class Keyring {
  /** Newest first, as of the last `load`. The first is never retired or revoked. */
  all: readonly StoredSigningKey[] = [];

  private constructor(private readonly vault: Vault) {}

  /** Loads the keys, creating the first if there is none. */
  static async open(vault: Vault): Promise<Keyring> {
    const keyring = new Keyring(vault);
    await keyring.load();
    if (keyring.all.length === 0) await keyring.addNextKey("signing-key.create", []);
    return keyring;
  }

  /** The key to sign with. Do not cache it, since a rotation changes it. */
  get current(): StoredSigningKey {
    return this.all[0] as StoredSigningKey;
  }

  /** The keys that others should trust now. */
  get published(): StoredSigningKey[] {
    const now = Date.now();
    return this.all.filter(({ retiresAt = Number.POSITIVE_INFINITY, revokedAt }) => !revokedAt && now < retiresAt);
  }

  async load(): Promise<void> {
    const { database, secret } = this.vault;
    const rows = await database.read<Row>(sql`SELECT * FROM signing_keys ORDER BY generation DESC`);
    this.all = await Promise.all(
      rows.map(async ({ generation, sealed, created_at, retires_at, revoked_at }) => ({
        ...(await importSigningKey(JSON.parse(secret.openTrusted(sealed, this.context(generation))))),
        generation,
        createdAt: created_at,
        retiresAt: retires_at ?? undefined,
        revokedAt: revoked_at ?? undefined,
      })),
    );
  }

  /** Signs with a new key from now on. The old one stays published for `overlap` ms. */
  async rotate(overlap: number): Promise<void> {
    const query = sql`UPDATE signing_keys SET retires_at = ${Date.now() + overlap} WHERE retires_at IS NULL`;
    while (!(await this.addNextKey("signing-key.rotate", [{ query }])));
  }

  /** Revokes a key immediately. If it is the current key, a new one replaces it in the same commit. */
  async revoke({ generation, kid }: StoredSigningKey): Promise<void> {
    const query = sql`UPDATE signing_keys SET revoked_at = ${Date.now()} WHERE generation = ${generation} AND revoked_at IS NULL`;
    const record = { action: "signing-key.revoke", detail: { kid } };
    if (generation === this.current.generation && (await this.addNextKey("signing-key.create", [{ query }], [record])))
      return;
    await commitRevision(this.vault, [{ query, required: true }], [record]);
    await this.load();
  }

  /** Commits a new key together with `changes`. Returns false if another process added that generation first. */
  private async addNextKey(action: string, changes: Write, audit: AuditRecord[] = []): Promise<boolean> {
    const generation = (this.all[0]?.generation ?? 0) + 1;
    const jwk = await generateSigningJwk();
    const { kid } = await importSigningKey(jwk);
    const sealed = this.vault.secret.seal(JSON.stringify(jwk), this.context(generation));
    const query = sql`INSERT INTO signing_keys VALUES (${generation}, ${sealed}, ${Date.now()}, NULL, NULL) ON CONFLICT DO NOTHING`;
    const records = [...audit, { action, detail: { kid } }];
    const added = await commitRevision(this.vault, [...changes, { query, required: true }], records);
    await this.load();
    return added;
  }

  private context(generation: number): string {
    return `signing-key ${this.vault.environment} ${generation}`;
  }
}

export function describeSigningKey({ kid, algorithm, createdAt, retiresAt, revokedAt }: StoredSigningKey) {
  return { kid, algorithm, ...isoTimes({ createdAt, retiresAt, revokedAt }) };
}
