import { describeSchemes } from "../../check/profile.js";
import { loadCard } from "../../client/discovery/fetch.js";
import { type AgentCard, normalizeCard, verifyCard } from "../../client/index.js";
import type { AgentSkill } from "../../protocol/card.js";
import { formatFields, formatTable } from "../output/layout.js";
import { printJson, printLines } from "../output/print.js";
import { withProgress } from "../output/progress.js";
import { escapeLine, escapeText, hangingIndent, paint } from "../output/text.js";
import { type ConnectionFlags, resolveTarget, withClient } from "./connect.js";

/** `legate card`. It shows a card even if the client supports none of its interfaces. */
export async function card(address: string, options: ConnectionFlags & { extended?: boolean }): Promise<void> {
  if (options.extended) {
    return withClient(address, options, async (client) => {
      const card = await client.extendedCard();
      await (options.json ? printJson(card) : printLines(describe(card, "not verified")));
    });
  }
  const { url, settings } = await resolveTarget(address, options);
  const { keys, endpoint } = settings;
  const { json } = await withProgress("Fetching the card", loadCard(url, settings));
  const verified = keys && (await verifyCard(json, keys, { endpoint }));
  const card = verified?.card ?? normalizeCard(json, { endpoint });
  // Print the card as served, so that its signature stays valid. If verified, print only the signed fields.
  if (options.json) return printJson(verified?.card ?? json);
  const unverified = card.signatures?.length ? "present, not verified (give --keys)" : "none";
  await printLines(describe(card, verified ? `verified, by the key ${verified.signer.kid}` : unverified));
}

function describe(card: AgentCard, signature: string): string[] {
  const { extensions, ...abilities } = card.capabilities;
  const interfaces = card.supportedInterfaces.map(({ protocolBinding, protocolVersion, tenant, url }) => ({
    binding: protocolBinding,
    version: protocolVersion,
    tenant,
    url,
  }));
  return [
    `${paint("bold", escapeLine(card.name))} ${escapeLine(card.version)}`,
    `  ${hangingIndent(escapeText(card.description), 2)}`,
    "",
    ...formatFields({
      provider: card.provider?.organization,
      docs: card.documentationUrl,
      signature,
      auth: describeSchemes(card),
      supports: Object.entries(abilities).flatMap(([name, has]) => (has ? name : [])),
      extensions: extensions?.map(({ uri, required }) => (required ? `${uri} (required)` : uri)),
    }),
    "",
    ...formatTable(interfaces),
    ...card.skills.flatMap((skill) => describeSkill(skill, card)),
  ];
}

function describeSkill(skill: AgentSkill, card: AgentCard): string[] {
  const schemes = skill.securityRequirements?.flatMap(({ schemes = {} }) => Object.values(schemes));
  const details = {
    takes: skill.inputModes?.length ? skill.inputModes : card.defaultInputModes,
    gives: skill.outputModes?.length ? skill.outputModes : card.defaultOutputModes,
    scopes: [...new Set(schemes?.flatMap(({ list = [] }) => list))],
    example: skill.examples?.[0],
  };
  return [
    "",
    paint("bold", escapeLine(skill.id)),
    `  ${hangingIndent(escapeText(skill.description), 2)}`,
    ...formatFields(details, "  "),
  ];
}
