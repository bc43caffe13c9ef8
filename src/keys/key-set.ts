/** Parses JWK sets (RFC 7517). An operator's own set is validated strictly. In others, unusable keys are skipped. */
import { createPublicKey } from "node:crypto";
import type { JWK } from "jose";
import { z } from "zod";
import { KeyError } from "./errors.js";

const MAX_KEYS = 1000;
const KNOWN_TYPES = ["RSA", "EC", "OKP"];

// Numbers and booleans are also accepted as strings, since every value in a configuration file is a string.
const name = z.union([z.string(), z.int().transform(String)], "must be text");
const time = z.union(
  [z.number(), z.string().regex(/^\d+$/).transform(Number)],
  "must be seconds since the epoch, such as 1900000000",
);
const flag = z.union([z.stringbool(), z.unknown()]);
const optional = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? undefined);

const jwk = z
  .looseObject(
    {
      kty: z.string("must be RSA, EC or OKP"),
      kid: optional(name),
      agent: optional(name),
      tenant: optional(name),
      nbf: optional(time),
      exp: optional(time),
      revoked: optional(flag),
      ext: optional(flag),
    },
    "must be a JWK",
  )
  .transform((members, context): JWK => {
    const key: JWK = Object.fromEntries(Object.entries(members).filter(([, value]) => value !== undefined));
    if (!KNOWN_TYPES.includes(members.kty)) return key;
    try {
      // Normalize the key, since a thumbprint (RFC 7638) needs base64url with no padding and no leading zeros.
      return { ...key, ...createPublicKey({ key: { ...key }, format: "jwk" }).export({ format: "jwk" }) };
    } catch {
      context.addIssue(`is not a valid ${members.kty} key`);
      return z.NEVER;
    }
  });

const keySetSchema = <T extends z.ZodType>(key: T) =>
  z.object(
    { keys: z.array(key, "must be a list of keys").max(MAX_KEYS, `may have at most ${MAX_KEYS} keys`) },
    "it is not an object",
  );

/** The schema of a JWK set that an operator wrote. A private key in the set is an error. */
export const publicKeySet = keySetSchema(
  jwk
    .refine((key) => !("d" in key || "k" in key), "is secret, and the set must hold public keys only")
    .refine(({ kty = "" }) => KNOWN_TYPES.includes(kty), "must have the kty RSA, EC or OKP"),
);

/** Returns the keys of a third party's set. Keys that are not understood are skipped, as RFC 7517 section 5 asks. */
export function usableKeys(published: unknown): JWK[] {
  const { data } = keySetSchema(z.unknown()).safeParse(published);
  if (!data) throw new KeyError("INVALID_KEY", `it is not a JWK set of at most ${MAX_KEYS} keys`);
  return data.keys.flatMap((key) => jwk.safeParse(key).data ?? []);
}

/** Parses a JWK set file. Errors report the line number but never the content, which may be a private key. */
export async function parseKeyFile(text: string, path: string): Promise<JWK[]> {
  // The YAML parser reads JSON and reports line numbers. It does not treat a lone CR as a line break.
  const { isNode, LineCounter, parseDocument } = await import("yaml");
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), { schema: "json", lineCounter });
  const invalidAt = (offset: number, cause: string) => {
    const expected = 'must be a JWK set of public keys, {"keys": [...]}';
    return new KeyError("INVALID_KEY", `${path} ${expected}. Line ${lineCounter.linePos(offset).line}: ${cause}`);
  };
  if (text.includes("-----BEGIN")) throw invalidAt(text.indexOf("-----BEGIN"), "it is PEM");
  const [syntaxError] = document.errors;
  if (syntaxError)
    throw invalidAt(
      syntaxError.pos[0],
      syntaxError.code === "DUPLICATE_KEY" ? "a name is repeated" : "it is not JSON in UTF-8",
    );
  const { data, error } = publicKeySet.safeParse(document.toJS());
  if (data) return data.keys;
  const { path: steps, message } = error.issues[0] as z.core.$ZodIssue;
  const node = [steps, steps.slice(0, 2)].map((place) => document.getIn(place, true)).find(isNode);
  throw invalidAt(node?.range?.[0] ?? 0, `${z.core.toDotPath(steps)} ${message}`.trim());
}
