/** The console's OpenID Connect client. */
import * as oauth from "oauth4webapi";
import type { OidcConfig } from "../../config/console.js";
import type { Egress } from "../../egress/index.js";
import { type Attempt, openCodeFlow } from "../oauth-flow.js";
import { type Person, readIdentity, readIdToken, refusal, type SignInRules } from "./id-token.js";

export type Oidc = Awaited<ReturnType<typeof openOidc>>;

export async function openOidc(config: OidcConfig, rules: SignInRules, egress: Egress) {
  const flow = await openCodeFlow(config, egress);
  const scope = [...new Set(["openid", ...config.request])].join(" ");
  const isPairwise = flow.metadata.subject_types_supported?.includes("public") === false;
  const redeemWith =
    (read: typeof readIdToken) =>
    async (attempt: Required<Attempt>, answer: URLSearchParams): Promise<Person> => {
      if (answer.has("error") || answer.get("state") !== attempt.state)
        throw refusal("The provider did not sign you in");
      const tokens = await flow.redeem(attempt, answer);
      return read(oauth.getValidatedIdTokenClaims(tokens) as oauth.IDToken, rules, isPairwise);
    };
  return {
    authorizationUrl: (attempt: Required<Attempt>): Promise<string> => flow.authorizationUrl(attempt, { scope }),
    redeem: redeemWith(readIdToken),
    /** Like `redeem`, but requires no role and grants no scopes. */
    identify: redeemWith(readIdentity),
  };
}
