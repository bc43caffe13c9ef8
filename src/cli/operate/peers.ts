/** `legate peers`: manages the peer registry, directly in the store. */
import { ConfigError, listProblems, rewordIssue } from "../../config/errors.js";
import type { Config } from "../../config/index.js";
import { peerSchema } from "../../config/peers.js";
import { pathIn } from "../../config/values.js";
import { PEER_NAME } from "../../peers/definition.js";
import { listPeers, type PeerSearch, showPeer, summarizePeer } from "../../peers/listing.js";
import type { Peer } from "../../peers/peer-store.js";
import { PeerRegistry } from "../../peers/registry.js";
import { withDeployment } from "../deployment.js";
import { UsageError } from "../errors.js";
import type { CommonFlags } from "../options.js";
import { printList, printRecord } from "../output/print.js";
import { withProgress } from "../output/progress.js";
import { type HostedPeerOptions, toPeerConfig } from "../peer-options.js";

interface AddOptions extends CommonFlags, HostedPeerOptions {
  mint?: string;
  replace?: boolean;
}

export async function add(name: string, url: string | undefined, options: AddOptions): Promise<void> {
  const { config: _config, json: _json, ca: _ca, mint, replace, ...keys } = options;
  if (!PEER_NAME.test(name)) throw new UsageError("A peer's name is up to 64 letters, digits, '.', '_' and '-'");
  if (mint && options.auth) throw new UsageError("Give either --mint or --auth");
  const entry = {
    ...keys,
    url,
    ...(await toPeerConfig(options)),
    ...(mint && { auth: { mint: { audience: mint } } }),
  };
  const parsed = peerSchema(pathIn(process.cwd())).safeParse(entry, { error: rewordIssue });
  if (!parsed.success) throw new ConfigError(listProblems(parsed.error));
  await change({ ...options, creates: true }, (registry) => registry.add(name, parsed.data, { replace }));
}

export const list = ({ config, json, ...search }: CommonFlags & PeerSearch) =>
  withRegistry({ config }, async (registry) =>
    printList({ json }, await withProgress("Verifying cards", listPeers(registry, search)), {
      row: ({ name, status, effect, trust, url, skills, problem }) => {
        return { name, status, effect, trust, url, skills: skills.map(({ id }) => id), problem };
      },
      none: "No peer matches.",
    }),
  );

export const show = (name: string, options: CommonFlags) =>
  withRegistry(options, async (registry) => {
    // A quarantined peer may have changed again. If it is unreachable, show the stored record.
    if ((await registry.get(name)).status !== "active") await registry.refresh(name).catch(() => {});
    await printRecord(options, await withProgress("Verifying the card", showPeer(registry, name)));
  });

export const approve = (name: string, options: CommonFlags & { change?: string }) =>
  change(options, (registry) => registry.approve(name, { change: options.change }));

export const revoke = (name: string, options: CommonFlags) => change(options, (registry) => registry.revoke(name));

const change = (options: CommonFlags & { creates?: true }, make: (registry: PeerRegistry) => Promise<Peer>) =>
  withRegistry(options, async (registry) => {
    const peer = await withProgress("Working", make(registry));
    await printRecord(options, await summarizePeer(registry, { peer }));
  });

function withRegistry(options: CommonFlags & { creates?: true }, work: (registry: PeerRegistry) => Promise<void>) {
  const creates = ({ peers }: Config) => options.creates || Object.keys(peers).length > 0;
  return withDeployment({ config: options.config, creates }, (deployment) => {
    const registry = new PeerRegistry(deployment);
    return work(registry).finally(() => registry.close());
  });
}
