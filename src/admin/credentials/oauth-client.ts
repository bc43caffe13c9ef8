/** Obtains and refreshes a task's access token at one configured OAuth provider. */
import { oauthErrorCode, type Tokens } from "../../client/credentials/issuer.js";
import { missingScopes } from "../../client/credentials/scopes.js";
import type { OAuthProvider } from "../../config/oauth.js";
import type { Deployment } from "../../deployment/deployment.js";
import type { Clock } from "../../engine/clock.js";
import type { SignInTokens, TokenRenewal } from "../../engine/ports.js";
import { permissionDenied } from "../../protocol/errors.js";
import type { CredentialWait } from "../../store/task-record.js";
import { openCodeFlow, type SignInAttempt } from "../oauth-flow.js";

type AuthorizationRequest = SignInAttempt & Pick<CredentialWait, "resource" | "scopes">;

export type OAuthClient = Awaited<ReturnType<typeof openOAuthClient>>;

/** OAuth error codes after which a retry may succeed. The last two are Slack's. */
const RETRYABLE_CODES = ["server_error", "temporarily_unavailable", "internal_error", "ratelimited"];

export async function openOAuthClient(name: string, { config, egress, log }: Deployment, clock: Clock) {
  const provider = config.oauth[name] as OAuthProvider;
  const flow = await openCodeFlow(provider, egress);
  const resourceParameter = (resource: string | undefined): Record<string, string> =>
    provider.sendResource && resource ? { resource } : {};

  /** Some providers send a refresh token only once, so keep the earlier one unless there is a new one. */
  function read(tokens: Tokens, earlier: Partial<TokenRenewal>): SignInTokens {
    const {
      access_token: accessToken,
      refresh_token: refreshToken = earlier.refreshToken,
      expires_in: lifetime,
    } = tokens;
    if (!refreshToken || lifetime === undefined) return { accessToken };
    const issuedAt = clock.now();
    const expiresAt = issuedAt + lifetime * 1000;
    return { accessToken, renewal: { provider: name, resource: earlier.resource, refreshToken, issuedAt, expiresAt } };
  }

  return {
    authorizationUrl(grant: AuthorizationRequest): Promise<string> {
      const scope = grant.scopes.join(" ");
      const parameters = { ...provider.parameters, ...resourceParameter(grant.resource), ...(scope && { scope }) };
      return flow.authorizationUrl(grant, parameters);
    },

    /** Exchanges the authorization code for tokens. Throws unless every requested scope was granted. */
    async redeem(grant: AuthorizationRequest, answer: URLSearchParams): Promise<SignInTokens> {
      const { resource, scopes } = grant;
      const tokens = await flow.redeem(grant, answer, resourceParameter(resource)).catch((error) => {
        const code = refusalCode(error);
        throw code === undefined ? error : refusal(`The provider refused the sign-in (${code})`);
      });
      const missing = missingScopes(scopes, tokens.scope);
      if (missing.length > 0) throw refusal(`The sign-in did not grant ${missing.join(" ")}`);
      return read(tokens, { resource });
    },

    /** Returns undefined if the provider rejects the refresh token for good. */
    async refresh(renewal: TokenRenewal): Promise<SignInTokens | undefined> {
      try {
        return read(await flow.refresh(renewal.refreshToken, resourceParameter(renewal.resource)), renewal);
      } catch (error) {
        const code = refusalCode(error);
        if (code === undefined || RETRYABLE_CODES.includes(code) || Object(error).status === 429) throw error;
        log.warn({ provider: name, code }, "a provider refused to refresh a task's token");
        return undefined;
      }
    },
  };
}

const refusalCode = (error: unknown) => oauthErrorCode(error)?.replace(/\W/g, "").slice(0, 64);

const refusal = (problem: string) => permissionDenied(`${problem}. Open the sign-in link to try again`);
