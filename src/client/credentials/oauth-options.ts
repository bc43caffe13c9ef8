import type { JWK } from "jose";
import type { AuthorizationServer } from "oauth4webapi";
import type { NetworkOptions } from "../transport.js";
import type { PrivateKey } from "./proofs.js";

/** How the client authenticates to the issuer. With none of these, it is a public client. */
export interface ClientAuthOptions {
  clientSecret?: string;
  /** A private JWK, for `private_key_jwt`. Its `kid`, `alg` and `x5t#S256` go into the assertion's header. */
  clientKey?: JWK;
  /** By default `private_key_jwt` with a key, and Basic with a secret unless the issuer takes it only in the body. */
  clientAuth?: "client_secret_basic" | "client_secret_post" | "private_key_jwt";
  /** The `aud` of a `private_key_jwt` assertion. By default the issuer, or its token URL for a key with `x5t#S256`. */
  assertionAudience?: string;
}

export interface OAuthOptions extends NetworkOptions, ClientAuthOptions {
  /** The issuer's URL, for discovery, or its metadata (RFC 8414). */
  issuer: string | AuthorizationServer;
  clientId: string;
  scopes?: readonly string[];
  /** Further parameters of the grant, such as `resource` or `audience`. */
  parameters?: Record<string, string>;
  /** Binds tokens to this key, and sends a DPoP proof with each request. */
  dpop?: PrivateKey;
}

export interface AuthorizationCodeOptions extends OAuthOptions {
  redirectUri: string;
  /** Sends the user to `url`, and returns the URL that the issuer redirected them back to. */
  authorize(url: URL): Promise<string | URL>;
}

export interface DeviceFlowOptions extends OAuthOptions {
  /** Shows the user where to sign in, and with which code. */
  prompt(signIn: { url: string; code: string; urlWithCode: string | undefined }): unknown;
  /** Stops waiting for the user. */
  signal?: AbortSignal;
}
