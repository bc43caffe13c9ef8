/** Checks that the card is served, has the shape of A2A 1.0, defines its security schemes, and is signed. */

import { loadCard } from "../client/discovery/fetch.js";
import { quote } from "../client/errors.js";
import {
  type AgentCard,
  ClientError,
  type FetchedCard,
  fetchCard,
  normalizeCard,
  type Slip,
  type TrustedKeys,
  verifyCard,
} from "../client/index.js";
import { isLoopback } from "../client/network.js";
import { CARD_PATH, LEGACY_CARD_PATH } from "../protocol/card.js";
import { isObject } from "../protocol/values.js";
import { findVersion, PROTOCOL_VERSION } from "../protocol/versions.js";
import { type Finding, fault, ok, warning } from "./finding.js";
import { toOutcome } from "./outcome.js";
import type { ExamineOptions } from "./subject.js";

const MAX_PROBLEMS = 50;

export async function examineCard(
  url: string,
  options: ExamineOptions,
): Promise<{ card?: AgentCard; findings: Finding[] }> {
  const { value: loaded, error } = await toOutcome(loadCard(url, options.connection));
  // A bad address is the user's error, and not a finding about the agent.
  if (error?.code === "INVALID_OPTION" || error?.code === "INSECURE_URL") throw error;
  if (error) {
    const fix = "Run the agent, and serve its card at /.well-known/agent-card.json with no credentials or redirect";
    return { findings: [fault("card.served", error.message, fix)] };
  }
  const { json, fetched } = loaded;
  const findings = fetched ? examineServing(fetched) : [];
  const problems: Slip[] = [];
  let card: AgentCard;
  try {
    card = normalizeCard(json, { endpoint: options.connection.endpoint, onSlip: (slip) => problems.push(slip) });
  } catch (error) {
    if (!(error instanceof ClientError)) throw error;
    return {
      findings: [...findings, fault("card.shape", error.message, "Serve an AgentCard of A2A 1.0, as ProtoJSON")],
    };
  }
  findings.push(
    ...examineShape(json as Record<string, unknown>, card, problems),
    ...examineSecurity(card),
    await examineSignature(json, card, { url, options }),
  );
  return { card, findings };
}

function examineServing({ url, etag, maxAge }: FetchedCard): Finding[] {
  const address = new URL(url);
  // A query may hold a key.
  const served = `It is served at ${address.origin}${address.pathname}`;
  const findings = [
    address.pathname.endsWith(LEGACY_CARD_PATH)
      ? warning("card.served", `${served}, the path from before A2A 0.3`, `Serve it at ${CARD_PATH} too`)
      : ok("card.served", served),
    etag === undefined && maxAge === undefined
      ? warning(
          "card.caching",
          "It has no ETag and no max-age",
          "Send Cache-Control and ETag, so that callers can cache it",
        )
      : ok("card.caching", "It can be cached"),
  ];
  if (address.protocol === "http:" && !isLoopback(address)) {
    findings.push(
      fault("card.tls", "It is served over plain HTTP, so credentials travel in the clear", "Serve it over https"),
    );
  }
  return findings;
}

function examineShape(json: Record<string, unknown>, card: AgentCard, problems: Slip[]): Finding[] {
  const schemes = Object.entries(isObject(json.securitySchemes) ? json.securitySchemes : {});
  const misshapen = schemes.filter(
    ([, scheme]) => !Object.keys(Object(scheme)).some((key) => /security_?scheme$/i.test(key)),
  );
  const ids = card.skills.map(({ id }) => id);

  const correct = "Correct it. Legate can use the card as it is, but stricter clients may refuse it";
  const findings = problems
    .slice(0, MAX_PROBLEMS)
    .map(({ field, problem }) => fault("card.shape", `${field} ${problem}`, correct));
  if (problems.length > MAX_PROBLEMS) {
    findings.push(fault("card.shape", `${problems.length - MAX_PROBLEMS} more fields are faulty`, correct));
  }
  if (new Set(ids).size < ids.length) findings.push(fault("card.shape", "Two skills have one id", "Use unique ids"));
  if (!card.supportedInterfaces.some(({ protocolVersion }) => protocolVersion === PROTOCOL_VERSION)) {
    const versions = new Set(card.supportedInterfaces.map(({ protocolVersion }) => protocolVersion));
    findings.push(
      ([...versions].some(findVersion) ? warning : fault)(
        "card.version",
        `No interface speaks A2A 1.0: the card states ${[...versions].slice(0, 6).map(quote).join(", ")}`,
        'List one in supportedInterfaces, with protocolVersion "1.0"',
      ),
    );
  } else if (misshapen.length > 0) {
    const saw = `These security schemes are not in the form of A2A 1.0, and strict clients cannot read them: ${misshapen.map(([name]) => name).join(", ")}`;
    const fix =
      'Write each as { "httpAuthSecurityScheme": { ... } } or the equivalent for its type. With @a2a-js/sdk, serve AgentCard.toJSON(card)';
    findings.push(fault("card.schemes", saw, fix));
  }
  return findings.length > 0 ? findings : [ok("card.shape", "It has the shape of A2A 1.0")];
}

function examineSecurity(card: AgentCard): Finding[] {
  const requirements = [card, ...card.skills].flatMap(({ securityRequirements = [] }) => securityRequirements);
  const named = new Set(requirements.flatMap(({ schemes = {} }) => Object.keys(schemes)));
  const unknown = [...named].filter((name) => !Object.hasOwn(card.securitySchemes ?? {}, name));
  if (unknown.length === 0) return [];
  return [
    fault(
      "card.security",
      `It requires schemes that it does not define: ${unknown.join(", ")}`,
      "Add them to securitySchemes",
    ),
  ];
}

async function examineSignature(
  json: unknown,
  card: AgentCard,
  { url, options }: { url: string; options: ExamineOptions },
) {
  const check = "card.signature";
  const { keys: trusted, endpoint, tls, plaintext, timeout } = options.connection;
  if (!card.signatures?.length) {
    return (trusted ? fault : warning)(check, "It is not signed", "Sign it, so that callers can tell that it is yours");
  }
  // Fetch keys only from the agent's own origin, never from a URL that the card names.
  const published = trusted
    ? undefined
    : await toOutcome(fetchCard(new URL("/.well-known/jwks.json", url), { tls, plaintext, timeout }));
  const keys = trusted ?? (published?.value?.json as TrustedKeys | null | undefined);
  if (!trusted && !Array.isArray(keys?.keys)) {
    return warning(
      check,
      "It is signed, but there are no keys to verify it with",
      "Give --keys, or publish them at /.well-known/jwks.json",
    );
  }
  const { value, error } = await toOutcome(verifyCard(json, keys as TrustedKeys, { endpoint }));
  if (trusted && error?.code === "INVALID_OPTION") throw error;
  if (error)
    return fault(
      check,
      error.message,
      "Sign the card as it is served, after any proxy has rewritten it, with a key in force",
    );
  const whose = trusted ? "a key that you gave" : "a key that its own origin publishes";
  return ok(check, `It is signed by ${value.signer.kid}, ${whose}`);
}
