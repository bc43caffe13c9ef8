/** `legate profile`: prints the A2A features that an agent or this deployment supports, or compares them. */
import { buildProfile, compareProfiles, describeSchemes, type ProtocolSurface } from "../../check/profile.js";
import { loadCard } from "../../client/discovery/fetch.js";
import { normalizeCard, verifyCard } from "../../client/index.js";
import { CARD_PATH } from "../../protocol/card.js";
import { isObject } from "../../protocol/values.js";
import { PROTOCOL_VERSION } from "../../protocol/versions.js";
import { hasExtendedCard } from "../../server/card.js";
import { type ConnectionFlags, resolveTarget } from "../call/connect.js";
import { findConfig } from "../config.js";
import { UsageError } from "../errors.js";
import { EXIT } from "../exit.js";
import { manifest } from "../manifest.js";
import { readJson } from "../options.js";
import { printLines, report } from "../output/print.js";
import { formatCount, toSafeJson } from "../output/text.js";
import { describeRetention } from "../serve/banner.js";
import { hasAgentFile, loadAgent } from "../serve/load-agent.js";

const sdk = `legate@${manifest.version}`;

export async function profile(address: string | undefined, options: ConnectionFlags & { compare?: string }) {
  const { compare: file } = options;
  const now = buildProfile(
    address === undefined ? await describeDeployment(options) : await describeAgent(address, options),
  );
  if (file === undefined) return printLines([toSafeJson(now, 2)]);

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
      ({ field, saved, now }) => `${field}\n  saved  ${toSafeJson(saved)}\n  now    ${toSafeJson(now)}`,
    ),
    same
      ? `The profile is the same as ${file}.`
      : `The profile differs from ${file} in ${formatCount(differences.length, "field")}.`,
  );
}

async function describeAgent(address: string, options: ConnectionFlags): Promise<ProtocolSurface> {
  const { url, settings } = await resolveTarget(address, options);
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

async function describeDeployment({ config }: ConnectionFlags): Promise<ProtocolSurface> {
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
    retention: describeRetention(retention),
    artifactStore: files.s3
      ? `S3 at ${files.s3.url}`
      : files.folder || store.kind === "sqlite"
        ? "local folder"
        : "PostgreSQL",
  };
}
