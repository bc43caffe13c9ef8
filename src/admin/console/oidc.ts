import * as oauth from "oauth4webapi";
import type { OidcConfig } from "../../config/console.js";
import type { Egress } from "../../egress/index.js";
import { permissionDenied } from "../../protocol/errors.js";
import { openCodeFlow, type SignInAttempt } from "../oauth-flow.js";
import { type ConsoleUser, readIdentity, readIdToken, type SignInRules } from "./id-token.js";

export type OidcClient = Awaited<ReturnType<typeof openOidcClient>>;

export async function openOidcClient(config: OidcConfig, rules: SignInRules, egress: Egress) {
  const flow = await openCodeFlow(config, egress);
  const scope = [...new Set(["openid", ...config.request])].join(" ");
  const isPairwise = flow.metadata.subject_types_supported?.includes("public") === false;
  const redeemWith =
    (read: typeof readIdToken) =>
    async (attempt: Required<SignInAttempt>, answer: URLSearchParams): Promise<ConsoleUser> => {
      if (answer.has("error") || answer.get("state") !== attempt.state)
        throw permissionDenied("The provider did not sign you in");
      const tokens = await flow.redeem(attempt, answer);
      return read(oauth.getValidatedIdTokenClaims(tokens) as oauth.IDToken, rules, isPairwise);
    };
  return {
    authorizationUrl: (attempt: Required<SignInAttempt>): Promise<string> => flow.authorizationUrl(attempt, { scope }),
    redeem: redeemWith(readIdToken),
    /** Like `redeem`, but requires no role and grants no scopes. */
    identify: redeemWith(readIdentity),
  };
}
