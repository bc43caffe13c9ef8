/** `legate peers`: manages the peer registry, directly in the store. */
import { ConfigError, problemsOf, wording } from "../../config/errors.js";
import type { Config } from "../../config/index.js";
import { peerSchema } from "../../config/peers.js";
import { pathIn } from "../../config/values.js";
import { PEER_NAME } from "../../peers/definition.js";
import { listPeers, type Search, showPeer, summaryOf } from "../../peers/listing.js";
import type { Peer } from "../../peers/records.js";
import { Registry } from "../../peers/registry.js";
import { withDeployment } from "../deployment.js";
import { UsageError } from "../errors.js";
import type { Options } from "../options.js";
import { printList, printRecord } from "../output/print.js";
import { withProgress } from "../output/progress.js";
import { type HostedPeerOptions, hostedPeerKeys } from "../peer-options.js";

interface AddOptions extends Options, HostedPeerOptions {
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
    ...(await hostedPeerKeys(options)),
    ...(mint && { auth: { mint: { audience: mint } } }),
  };
  const parsed = peerSchema(pathIn(process.cwd())).safeParse(entry, { error: wording });
  if (!parsed.success) throw new ConfigError(problemsOf(parsed.error));
  await change({ ...options, creates: true }, (registry) => registry.add(name, parsed.data, { replace }));
}

export const list = ({ config, json, ...search }: Options & Search) =>
  withRegistry({ config }, async (registry) =>
    printList({ json }, await withProgress("Verifying cards", listPeers(registry, search)), {
      row: ({ name, status, effect, trust, url, skills, problem }) => {
        return { name, status, effect, trust, url, skills: skills.map(({ id }) => id), problem };
      },
      none: "No peer matches.",
    }),
  );

export const show = (name: string, options: Options) =>
  withRegistry(options, async (registry) => {
    // A quarantined peer may have changed again. If it is unreachable, show the stored record.
    if ((await registry.get(name)).status !== "active") await registry.refresh(name).catch(() => {});
    await printRecord(options, await withProgress("Verifying the card", showPeer(registry, name)));
  });

export const approve = (name: string, options: Options & { change?: string }) =>
  change(options, (registry) => registry.approve(name, { change: options.change }));

export const revoke = (name: string, options: Options) => change(options, (registry) => registry.revoke(name));

const change = (options: Options & { creates?: true }, make: (registry: Registry) => Promise<Peer>) =>
  withRegistry(options, async (registry) => {
    const peer = await withProgress("Working", make(registry));
    await printRecord(options, await summaryOf(registry, { peer }));
  });

function withRegistry(options: Options & { creates?: true }, work: (registry: Registry) => Promise<void>) {
  const creates = ({ peers }: Config) => options.creates || Object.keys(peers).length > 0;
  return withDeployment({ config: options.config, creates }, (deployment) => {
    const registry = new Registry(deployment);
    return work(registry).finally(() => registry.close());
  });
}
