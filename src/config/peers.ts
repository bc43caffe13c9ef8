/** The schemas of `peers`, `registry` and `delegation`: the other agents that this deployment calls. */
import { z } from "zod";
import { EFFECT_CLASSES } from "../agent/effect.js";
import { isLoopback } from "../egress/addresses.js";
import { isUrl } from "../gate/identity/key-sets.js";
import { MAX_CHAIN, TENANT } from "../gate/identity/sessions.js";
import { PEER_NAME, type PeerDefinition, type SourceDefinition, TRUST_LEVELS } from "../peers/definition.js";
import { keySource, name, scopes, webUrl } from "./identity-values.js";
import { checkClientAuth, clientKeys } from "./oauth-client.js";
import { versionsSchema } from "./protocol.js";
import { flag, integer, interval, type PathSchema, positive, section, size, text } from "./values.js";

const hasNoCredentials = (value: string) => !new URL(value).username && !new URL(value).password;
const isBare = (value: string) => !/[?#]/.test(value) && hasNoCredentials(value);
const url = webUrl.refine(isBare, "must have no credentials, query or fragment");
const urlWithQuery = webUrl.refine(hasNoCredentials, "must have no credentials");
const peerUrl = webUrl.refine(
  isBare,
  "must have no credentials, query or fragment. If its card's address has a query, set card to that address",
);
const withoutSlash = (value: string) => new URL(value).href.replace(/\/+$/, "");
const secret = z.string().regex(/^[\x21-\x7e]{8,}$/, "must be 8 or more printable ASCII characters, without spaces");

export const peerName = z.string().regex(PEER_NAME, "must be a plain name: up to 64 letters, digits, '.', '_' and '-'");

const named = <Entry extends z.ZodType>(entry: Entry) =>
  z
    .record(peerName, entry, { error: ({ code }) => (code === "invalid_key" ? "is not a plain name" : undefined) })
    .default({});

const oauthClient = (path: PathSchema) => ({
  issuer: url,
  tokenUrl: url.optional(),
  ...clientKeys(path),
  audience: text.optional(),
  resource: text.optional(),
});

const fixedAuth = (path: PathSchema) => ({
  bearer: secret.optional(),
  apiKey: z
    .preprocess(
      (value) => (typeof value === "string" ? { key: value } : value),
      z.strictObject({
        key: secret,
        header: z
          .string()
          .regex(/^[\w-]+$/, "must be a header's name")
          .default("x-api-key"),
      }),
    )
    .optional(),
  clientCredentials: z
    .strictObject({ ...oauthClient(path), scopes })
    .superRefine(checkClientAuth)
    .optional(),
});

const oneOf = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z
    .strictObject(shape)
    .refine(
      (auth) => Object.values(auth).filter(Boolean).length === 1,
      `must have one of ${Object.keys(shape).join(", ")}`,
    );

const transportKeys = (path: PathSchema) => ({
  plaintext: flag.default(false),
  tls: z.strictObject({ ca: path.optional(), cert: path.optional(), key: path.optional() }).optional(),
});

const cardSource = (path: PathSchema) =>
  text.transform((value, context) => {
    const result = (isUrl(value) ? urlWithQuery : path).safeParse(value);
    for (const { message } of result.error?.issues ?? []) context.addIssue({ code: "custom", message });
    return result.data ?? z.NEVER;
  });

function checkSecure(entry: Partial<PeerDefinition> | SourceDefinition, context: z.RefinementCtx): void {
  const { url, origins, card, endpoint }: Partial<PeerDefinition> = entry;
  for (const [key, list] of Object.entries({ url, origins, card, endpoint })) {
    const plain = [list ?? []]
      .flat()
      .map((one) => URL.parse(one))
      .some((one) => one?.protocol === "http:" && !isLoopback(one.hostname));
    const message = "is plain HTTP beyond loopback. Use https, or set plaintext: true";
    if (plain && !entry.plaintext) context.addIssue({ code: "custom", path: [key], message });
  }
}

export const peerSchema = (path: PathSchema) =>
  z
    .strictObject({
      url: peerUrl.transform(withoutSlash).optional(),
      registry: peerName.optional(),
      card: cardSource(path).optional(),
      cardAuth: z
        .union(
          [flag, oneOf(fixedAuth(path))],
          `must be true, or have one of ${Object.keys(fixedAuth(path)).join(", ")}`,
        )
        .optional(),
      endpoint: urlWithQuery.optional(),
      origins: z.array(url.transform((value) => new URL(value).origin)).default([]),
      effect: z.enum(EFFECT_CLASSES),
      keys: keySource(path).optional(),
      unsigned: flag.default(false),
      auth: oneOf({
        mint: z.strictObject({ audience: text }).optional(),
        exchange: z
          .strictObject({
            ...oauthClient(path),
            audience: text,
            grant: z.enum(["token_exchange", "on_behalf_of"]).optional(),
          })
          .superRefine(checkClientAuth)
          .optional(),
        ...fixedAuth(path),
      }).optional(),
      trust: z.enum(TRUST_LEVELS).default("external"),
      skills: z.array(text).min(1, "must name a skill. Leave it out to allow all").optional(),
      protocols: versionsSchema,
      streaming: flag.default(true),
      redelegate: flag.default(true),
      refresh: interval.prefault("5m"),
      maxBytes: positive(size).prefault("4MiB"),
      ...transportKeys(path),
    })
    .superRefine((peer, context) => {
      const problem = (message: string) => context.addIssue({ code: "custom", message });
      const trusts = Number(peer.keys !== undefined) + Number(peer.unsigned);
      if ((peer.url === undefined) === (peer.registry === undefined)) problem("needs either url or registry");
      else if (peer.url && trusts !== 1)
        problem("needs either keys, which its card must be signed with, or unsigned: true");
      else if (peer.registry && trusts > 0)
        problem("is verified by its registry, so it takes neither keys nor unsigned");
      if (peer.registry && (peer.card || peer.cardAuth))
        problem("gets its card from its registry, so it takes neither card nor cardAuth");
      if (peer.cardAuth === true && !Object.keys(fixedAuth(path)).some((key) => Object(peer.auth)[key]))
        problem(
          "needs bearer, apiKey or clientCredentials in auth for cardAuth: true. Or give cardAuth a credential of its own",
        );
      checkSecure(peer, context);
    }) satisfies z.ZodType<PeerDefinition>;

export const peersKeys = (path: PathSchema) => ({
  peers: named(peerSchema(path)),
  registry: section({
    sources: named(
      z
        .strictObject({
          url: url.transform(withoutSlash),
          auth: oneOf(fixedAuth(path)).optional(),
          ...transportKeys(path),
        })
        .superRefine(checkSecure),
    ),
    /** The tenants whose admins may approve and revoke peers over the API. */
    operators: z.array(z.string().regex(TENANT, "must be a tenant's name")).optional(),
  }),
  delegation: section({
    /** The `iss` of minted tokens. It defaults to the agent's public URL. */
    issuer: name.optional(),
    maxDepth: integer.refine((depth) => depth <= MAX_CHAIN, `must be ${MAX_CHAIN} or less`).default(4),
  }),
});
