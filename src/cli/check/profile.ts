/** `legate profile`: prints the A2A features that an agent or this deployment supports, or compares them. */
import { compareProfiles, describeSchemes, profileOf, type Surface } from "../../check/profile.js";
import { loadCard } from "../../client/discovery/load.js";
import { normalizeCard, verifyCard } from "../../client/index.js";
import { CARD_PATH } from "../../protocol/card.js";
import { isObject } from "../../protocol/values.js";
import { PROTOCOL_VERSION } from "../../protocol/versions.js";
import { hasExtendedCard } from "../../server/card.js";
import { type ReachOptions, targetOf } from "../call/connect.js";
import { findConfig } from "../config.js";
import { UsageError } from "../errors.js";
import { EXIT } from "../exit.js";
import { manifest } from "../manifest.js";
import { readJson } from "../options.js";
import { printLines, report } from "../output/print.js";
import { count, visibleJson } from "../output/text.js";
import { keptFor } from "../serve/banner.js";
import { hasAgentFile, loadAgent } from "../serve/load-agent.js";

const sdk = `legate@${manifest.version}`;

export async function profile(address: string | undefined, options: ReachOptions & { compare?: string }) {
  const { compare: file } = options;
  const now = profileOf(address === undefined ? await ofDeployment(options) : await ofAgent(address, options));
  if (file === undefined) return printLines([visibleJson(now, 2)]);

  const saved = await readJson(file);
  if (!isObject(saved) || !("a2a_specification" in saved))
    throw new UsageError(`${file} is not what legate profile prints`);
  const differences = compareProfiles(saved, now);
  const same = differences.length === 0;
  process.exitCode = same ? EXIT.ok : EXIT.failed;
  await report(
    options,
    { same, differences },
    ...differences.map(
      ({ field, saved, now }) => `${field}\n  saved  ${visibleJson(saved)}\n  now    ${visibleJson(now)}`,
    ),
    same
      ? `The profile is the same as ${file}.`
      : `The profile differs from ${file} in ${count(differences.length, "field")}.`,
  );
}

async function ofAgent(address: string, options: ReachOptions): Promise<Surface> {
  const { url, settings } = await targetOf(address, options);
  const { keys, endpoint } = settings;
  const { json, fetched } = await loadCard(url, settings);
  const card = keys ? (await verifyCard(json, keys, { endpoint })).card : normalizeCard(json, { endpoint });
  return {
    interfaces: card.supportedInterfaces,
    capabilities: card.capabilities,
    cardLocation: fetched ? new URL(fetched.url).pathname : "a file",
    sdk,
    authentication: describeSchemes(card),
  };
}

async function ofDeployment({ config }: ReachOptions): Promise<Surface> {
  const { grpc, protocols = [], auth, retention, files, store } = await findConfig(config);
  const extendedAgentCard = hasAgentFile() && hasExtendedCard(await loadAgent(undefined));
  const bindings = ["JSONRPC", "HTTP+JSON", ...(grpc ? ["GRPC"] : [])];
  const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : !!value);
  const { issuers = [], recheck: _, directories: __, ...others } = auth ?? {};
  return {
    interfaces: [
      ...bindings.map((protocolBinding) => ({ protocolBinding, protocolVersion: PROTOCOL_VERSION })),
      ...protocols.map((protocolVersion) => ({ protocolBinding: "JSONRPC", protocolVersion })),
    ],
    capabilities: { streaming: true, pushNotifications: true, extendedAgentCard },
    cardLocation: CARD_PATH,
    sdk,
    authentication: auth
      ? [
          ...issuers.map(({ issuer }) => `tokens of ${issuer}`),
          ...Object.entries(others).flatMap(([key, value]) => (isSet(value) ? `auth.${key}` : [])),
        ]
      : ["development key"],
    retention: keptFor(retention),
    artifactStore: files.s3
      ? `S3 at ${files.s3.url}`
      : files.folder || store.kind === "sqlite"
        ? "local folder"
        : "PostgreSQL",
  };
}
