import type { SignInOptions } from "#built/admin/console/sign-in.js";
import { urlOf } from "../api.js";
import icon from "../icon.svg";
import { Problem } from "../ui/page.js";

export function SignIn({ oidc, link, development, problem, leaving }: SignInOptions & { leaving(): void }) {
  return (
    <main class="sign-in">
      <img src={icon} alt="" width="44" height="44" />
      <h1>Sign in to Legate</h1>
      <Problem error={problem ? { message: problem } : undefined} />
      {oidc && (
        <a class="button primary" href={urlOf("_legate/console/oidc").href} onClick={leaving}>
          Continue with single sign-on
        </a>
      )}
      {link && (
        <p class="muted">
          {oidc ? "Or open" : "Open"} a sign-in link. Each works once.{" "}
          {development ? (
            <>
              For a new one, run <code>legate console</code> in the server's folder.
            </>
          ) : (
            <>
              <code>legate serve</code> prints one when it starts.
            </>
          )}
        </p>
      )}
      {!oidc && !link && (
        <p class="muted">
          Nobody can sign in yet. Set <code>console.oidc</code> or <code>console.link</code> in legate.yaml.
        </p>
      )}
    </main>
  );
}
