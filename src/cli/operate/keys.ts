/** `legate keys`: manages API keys, signing keys and the deployment's secret, directly in the store. */
import { revokeKey, rotateKey } from "../../admin/key-changes.js";
import { resealAnchors } from "../../audit/anchors.js";
import { newKeyOptions, rotationSchema } from "../../config/operator-input.js";
import { StoredKeys, showKey } from "../../gate/identity/stored-keys.js";
import { describeSigningKey, Keyring } from "../../keys/keyring.js";
import { rotateSecret } from "../../keys/rotation.js";
import { retiredFile } from "../../keys/secret-source.js";
import { withDeployment, withVault } from "../deployment.js";
import { UsageError } from "../errors.js";
import { type CommonFlags, parseFlags } from "../options.js";
import { note, printList, printRecord, report } from "../output/print.js";
import { type DryRunFlags, printStatedEffect } from "./stated-effect.js";

const unknownKey = () => new UsageError("No key has that id. See legate keys list");

async function printNew(options: CommonFlags, key: object): Promise<void> {
  await printRecord(options, key);
  if (process.stdout.isTTY) note("Copy the key now. It cannot be shown again.");
}

export async function create(options: CommonFlags): Promise<void> {
  const { expiresIn, ...grant } = parseFlags(newKeyOptions, options);
  await withVault({ ...options, creates: () => true }, async (vault) => {
    const expiresAt = expiresIn && Date.now() + expiresIn;
    await printNew(options, await new StoredKeys(vault).create({ ...grant, expiresAt }));
  });
}

export const list = (options: CommonFlags) =>
  withVault(options, async (vault) => {
    const api = (await new StoredKeys(vault).list()).map((key) => ({ kind: "api", ...showKey(key) }));
    const signing = (await Keyring.open(vault)).all.map((key) => ({ kind: "signing", ...describeSigningKey(key) }));
    await printList<Record<string, unknown>>(options, [...api, ...signing], {
      row: ({ id, kid, kind, tenant, agent, user, revokedAt, retiresAt, expiresAt, scopes }) => {
        const ends = revokedAt ? "revoked" : (retiresAt ?? expiresAt);
        return { id: id ?? kid, kind, tenant, agent, user, ends, scopes };
      },
      none: "There are no keys.",
    });
  });

export async function rotate(id: string, options: DryRunFlags): Promise<void> {
  const rotation = parseFlags(rotationSchema, options);
  if ((id === "secret" || id === "signing") && (rotation.dryRun || rotation.expiresIn))
    throw new UsageError("--dry-run and --expires-in are only for API keys");
  if (id === "secret") return replaceSecret(options);
  await withVault(options, async (vault) => {
    if (id === "signing") {
      const keyring = await Keyring.open(vault);
      await keyring.rotate(rotation.overlap);
      return printRecord(options, describeSigningKey(keyring.current));
    }
    const apiKeys = new StoredKeys(vault);
    const old = await apiKeys.get(id);
    if (!old) throw unknownKey();
    const result = await rotateKey(apiKeys, old, rotation);
    if (options.json) await printRecord(options, result);
    else if (!rotation.dryRun) await printNew(options, { id: result.id, key: result.key });
    printStatedEffect(result, options);
  });
}

const replaceSecret = (options: CommonFlags) =>
  withDeployment(options, async (deployment) => {
    const { config, rootKeys, secret } = deployment;
    const [{ source }, old] = [rootKeys, secret.fingerprint];
    const rotation = await rotateSecret(deployment, {
      timeout: 3 * config.cluster.lease,
      proveAgain: () => resealAnchors(deployment),
    });
    if (!rotation.changed) {
      const advice =
        "The store is locked with the first secret already. If that is the old one, put the new one first.";
      return report(options, rotation, `Nothing was changed. ${advice}`);
    }
    await report(
      options,
      rotation,
      "file" in source
        ? `The store is locked with a new secret, in ${source.file}. Keep a copy of it.`
        : "The store is locked with the new secret. Take the old one out of LEGATE_SECRET, and restart each node.",
      "Earlier backups still need the old secret, and so does any other store that shared it.",
      "file" in source && old !== rotation.fingerprint && `It is kept in ${retiredFile(source.file, old)}.`,
      "If the old secret leaked along with a backup, also revoke the signing keys, since the backup holds them.",
    );
  });

export const revoke = (id: string, options: DryRunFlags & { all?: boolean }) =>
  withVault(options, async (vault) => {
    const apiKeys = new StoredKeys(vault);
    const apiKey = await apiKeys.get(id);
    const { all, dryRun } = options;
    if (!apiKey && (all || dryRun)) throw new UsageError("No API key has that id. See legate keys list");
    if (!apiKey) await revokeSigningKey(await Keyring.open(vault), id);
    const stated = apiKey && (await revokeKey(apiKeys, apiKey, { all, dryRun }));
    await report(options, { revoked: dryRun ? undefined : id, ...stated }, !dryRun && `Revoked the key ${id}.`);
    if (stated) printStatedEffect(stated, options);
  });

async function revokeSigningKey(keyring: Keyring, id: string): Promise<void> {
  const key = keyring.all.find(({ kid }) => kid === id);
  if (!key) throw unknownKey();
  await keyring.revoke(key);
}
