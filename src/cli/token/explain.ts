import { isUnauthenticated, TokenRejected } from "../../gate/identity/errors.js";
import { decodeClaims } from "../../gate/identity/read-claims.js";
import type { Session } from "../../gate/session.js";
import type { A2AError } from "../../protocol/errors.js";
import { configFile } from "../config.js";
import { UsageError } from "../errors.js";
import { EXIT } from "../exit.js";
import { readText } from "../options.js";
import { formatFields, formatTable } from "../output/layout.js";
import { note, printJson, printLines } from "../output/print.js";
import { escapeLine, paint } from "../output/text.js";
import { loadPolicySetup, type PolicyOptions } from "../policy/simulate.js";
import { listPermissions } from "./permissions.js";
import { readStored, verify } from "./verify.js";

export async function explain(options: PolicyOptions): Promise<void> {
  const token = await readToken();
  const setup = await loadPolicySetup(options);
  const stored = await readStored(token, { config: configFile(options.config, options.agentFile) });
  let session: Session;
  try {
    session = await verify(token, setup.config, setup.agent, stored);
  } catch (error) {
    if (!isUnauthenticated(error)) throw error;
    process.exitCode = EXIT.refused;
    return printRefusal(error, token, options);
  }

  const { caller, issuer, credentialId, expiresAt, boundTo } = session;
  const facts = {
    caller: { issuer, ...caller },
    credential: credentialId,
    expiresAt: expiresAt === undefined ? undefined : new Date(expiresAt).toISOString(),
    alsoNeeds: [
      boundTo?.key && "a DPoP proof",
      boundTo?.certificate && "the client certificate that it is bound to",
      setup.config.auth?.signatures?.required && "a signed request",
    ].filter(Boolean),
  };
  const permissions = listPermissions(session, setup, stored.restrictions);
  if (options.json) return printJson({ accepted: true, ...facts, permissions });
  const { caller: names, ...credential } = facts;
  await printLines([
    paint("green", "accepted"),
    "",
    ...formatFields({ ...names, ...credential }),
    "",
    ...formatTable(
      permissions.map(({ action, allowed, reason }) => ({ action, allowed: allowed ? "yes" : "no", reason })),
    ),
  ]);
}

/** Accepts a token as people paste it: bare, in quotes, or with its header's name and scheme. */
async function readToken(): Promise<string> {
  if (process.stdin.isTTY) note("Paste the token, then press Enter and Ctrl-D.");
  const text = (await readText("-")).trim().replace(/^(["'])(.*)\1$/s, "$2");
  const token = text.replace(/^(authorization:\s*)?(bearer|dpop)\s+/i, "");
  if (/^[\w.~+/=-]{1,16384}$/.test(token)) return token;
  throw new UsageError("Standard input must hold one token of at most 16 KiB, on one line, and nothing else");
}

function printRefusal(error: A2AError, token: string, { json }: PolicyOptions): Promise<void> {
  const advice =
    error instanceof TokenRejected ? error.advice : "Get another credential. No setting makes this one valid";
  const claims = decodeClaims(token);
  if (json) return printJson({ accepted: false, reason: error.message, advice, claims });
  return printLines([
    `${paint("red", "refused")}: ${escapeLine(error.message)}.`,
    `${escapeLine(advice)}.`,
    ...(claims ? ["", "The token says, unverified:", ...formatFields(claims, "  ")] : []),
  ]);
}
