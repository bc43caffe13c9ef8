/** The public `/.well-known` documents: the server's public keys, and how to get a token for it. */
import { type Route, RouteResponse } from "../bindings/routes.js";
import { resourceMetadataUrl } from "../gate/identity/index.js";
import type { Keyring } from "../keys/keyring.js";
import type { CardContext } from "./card.js";

const METADATA = "/.well-known/oauth-protected-resource";

export function wellKnownRoutes({ identity, addresses, config }: CardContext, keyring: Keyring): Route[] {
  const document = (path: string, type: string, content: () => object): Route => ({
    method: "GET",
    path,
    public: true,
    // A short max-age, because verifiers trust a revoked key for as long as they cache it.
    handle: () =>
      new RouteResponse({
        headers: { "content-type": type, "cache-control": "public, max-age=60" },
        body: JSON.stringify(content()),
      }),
  });
  const keys = () => ({ keys: keyring.published.map(({ publicJwk }) => publicJwk) });
  // RFC 9728 appends a server's own path to this one, but a proxy may strip it, so both are served.
  const metadataPaths = new Set([
    METADATA,
    config.publicUrl ? new URL(resourceMetadataUrl(config.publicUrl)).pathname : METADATA,
  ]);
  return [
    document("/.well-known/jwks.json", "application/json", keys),
    document(
      "/.well-known/http-message-signatures-directory",
      "application/http-message-signatures-directory+json",
      keys,
    ),
    ...[...metadataPaths].map((path) =>
      document(path, "application/json", () => identity.resourceMetadata(addresses.publicUrl)),
    ),
  ];
}
