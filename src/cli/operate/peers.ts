import { existsSync } from "node:fs";
import { visibleJson } from "../../agent/delegate.js";
import { PEER_NAME } from "../../peers/definition.js";
import { listPeers, type Search, showPeer, summaryOf } from "../../peers/listing.js";
import type { Peer } from "../../peers/records.js";
import { Registry } from "../../peers/registry.js";
import { ConfigError, problemsOf, wording } from "../../server/config/errors.js";
import { readConfigFile } from "../../server/config/file.js";
import { peerSchema } from "../../server/config/peers.js";
import { pathIn } from "../../server/config/values.js";
import { openDeployment } from "../../server/deployment.js";
import { findConfig } from "../config.js";
import { UsageError } from "../errors.js";
import type { Options } from "./vault.js";

interface AddOptions extends Options {
  mint?: string;
  auth?: string;
  replace?: boolean;
}

export async function add(name: string, url: string | undefined, options: AddOptions): Promise<void> {
  const { config: _, mint, auth: file, replace, ...keys } = options;
  if (!PEER_NAME.test(name)) throw new UsageError("A peer's name is up to 64 letters, digits, '.', '_' and '-'");
  if (mint && file) throw new UsageError("Give either --mint or --auth");
  const auth = file ? (await readConfigFile(file, process.env)).values : mint && { mint: { audience: mint } };
  const parsed = peerSchema(pathIn(process.cwd())).safeParse({ ...keys, url, auth }, { error: wording });
  if (!parsed.success) throw new ConfigError(problemsOf(parsed.error));
  await change({ ...options, creates: true }, (registry) => registry.add(name, parsed.data, { replace }));
}

export const list = ({ config, ...search }: Options & Search) =>
  withRegistry({ config }, (registry) => listPeers(registry, search));

export const show = (name: string, options: Options) =>
  withRegistry(options, async (registry) => {
    // A peer in quarantine may have changed again. If it is out of reach, what is on record is still shown.
    if ((await registry.get(name)).status !== "active") await registry.refresh(name).catch(() => {});
    return [await showPeer(registry, name)];
  });

export const approve = (name: string, options: Options & { change?: string }) =>
  change(options, (registry) => registry.approve(name, { change: options.change }));

export const revoke = (name: string, options: Options) => change(options, (registry) => registry.revoke(name));

const change = (options: Options & { creates?: true }, make: (registry: Registry) => Promise<Peer>) =>
  withRegistry(options, async (registry) => [await summaryOf(registry, { peer: await make(registry) })]);

/** Prints what `work` gives as JSON Lines. A card's text is a stranger's, so nothing in it may reach the terminal raw. */
async function withRegistry(options: Options & { creates?: true }, work: (registry: Registry) => Promise<object[]>) {
  const config = await findConfig(options.config);
  const creates = options.creates || Object.keys(config.peers).length > 0;
  if (!creates && config.store.kind === "sqlite" && !existsSync(config.store.path))
    throw new UsageError(`There is no store at ${config.store.path}. Name the server's configuration with --config`);
  const deployment = await openDeployment({ ...config, log: { ...config.log, level: "silent" } }, { serving: false });
  const registry = new Registry(deployment);
  try {
    for (const peer of await work(registry)) console.log(visibleJson(peer));
  } finally {
    await registry.close();
    await deployment.close();
  }
}
