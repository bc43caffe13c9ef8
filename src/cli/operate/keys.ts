import { StoredKeys, showKey } from "../../gate/identity/stored-keys.js";
import { Keyring, showSigningKey } from "../../keys/keyring.js";
import { newKeyOptions, rotationSchema } from "../../server/config/targets.js";
import { UsageError } from "../errors.js";
import { checked, type Options, print, withVault } from "./vault.js";

const unknownKey = () => new UsageError("No key has that id. See legate keys list");

export async function create(options: Options): Promise<void> {
  const { expiresIn, ...grant } = checked(newKeyOptions, options);
  await withVault({ ...options, creates: true }, async (vault) => {
    await print([await new StoredKeys(vault).create({ ...grant, expiresAt: expiresIn && Date.now() + expiresIn })]);
  });
}

export const list = (options: Options) =>
  withVault(options, async (vault) => {
    await print((await new StoredKeys(vault).list()).map((key) => ({ kind: "api", ...showKey(key) })));
    await print((await Keyring.open(vault)).all.map((key) => ({ kind: "signing", ...showSigningKey(key) })));
  });

export async function rotate(id: string, options: Options): Promise<void> {
  const { overlap } = checked(rotationSchema, options);
  await withVault(options, async (vault) => {
    if (id === "signing") {
      const keyring = await Keyring.open(vault);
      await keyring.rotate(overlap);
      return print([showSigningKey(keyring.current)]);
    }
    const apiKeys = new StoredKeys(vault);
    const old = await apiKeys.get(id);
    if (!old) throw unknownKey();
    const made = await apiKeys.rotate(old, overlap);
    if (!made) throw new UsageError("That key has already been rotated or revoked");
    await print([made]);
  });
}

export const revoke = (id: string, options: Options) =>
  withVault(options, async (vault) => {
    const apiKeys = new StoredKeys(vault);
    const apiKey = await apiKeys.get(id);
    if (apiKey) return apiKeys.revoke(apiKey);
    const keyring = await Keyring.open(vault);
    const signingKey = keyring.all.find(({ kid }) => kid === id);
    if (!signingKey) throw unknownKey();
    await keyring.revoke(signingKey);
  });
