/** Finds out who is signed in, and shows the console or the way in. */
import { useEffect } from "preact/hooks";
import type { SignInOptions } from "#built/admin/console/sign-in.js";
import type { Me } from "#built/admin/me.js";
import { ApiError, api, SIGNED_OUT, sessionKey } from "./api.js";
import { useLoad } from "./load.js";
import { MeContext } from "./me.js";
import { SignIn } from "./pages/sign-in.js";
import { Shell } from "./shell.js";
import { Load } from "./ui/page.js";

/** Where the user was going when they left for the identity provider. */
const DESTINATION = "legate destination";
const ARRIVAL = /^#(link|key)=([\w-]+)$/;

/** Takes a link's token, or the key from a sign-in at the provider, out of the URL. Gives the problem, if any. */
async function arrive(): Promise<string | undefined> {
  const [, kind, value = ""] = ARRIVAL.exec(location.hash) ?? [];
  if (!kind) return undefined;
  const destination = sessionStorage.getItem(DESTINATION);
  sessionStorage.removeItem(DESTINATION);
  history.replaceState(null, "", destination || "#/");
  // Anyone can make a link with a key in it. One that was not asked for must not replace a key that works.
  if (kind === "key" && destination === null && sessionKey.get()) return undefined;
  try {
    sessionKey.set(kind === "key" ? value : (await api.post<{ key: string }>("console/session", { token: value })).key);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

async function identify(): Promise<SignInOptions & { me?: Me | undefined }> {
  const refused = await arrive();
  const options = await api.get<SignInOptions>("console/session");
  const problem = refused ?? options.problem;
  if (!sessionKey.get()) return { ...options, problem };
  try {
    return { ...options, me: await api.get<Me>("me") };
  } catch (error) {
    if (!(error instanceof ApiError) || ![401, 403].includes(error.status)) throw error;
    sessionKey.clear();
    return { ...options, problem: problem ?? "Your session has ended." };
  }
}

export function App() {
  const identity = useLoad(identify, { key: "" });
  const signedIn = identity.data?.me !== undefined;
  useEffect(() => {
    const moved = () => ARRIVAL.test(location.hash) && identity.reload();
    addEventListener("hashchange", moved);
    if (signedIn) addEventListener(SIGNED_OUT, identity.reload, { once: true });
    return () => {
      removeEventListener("hashchange", moved);
      removeEventListener(SIGNED_OUT, identity.reload);
    };
  }, [signedIn]);

  async function signOut() {
    await api.delete("console/session");
    sessionKey.clear();
    identity.reload();
  }

  return (
    <Load from={identity}>
      {({ me, ...options }) =>
        me ? (
          <MeContext.Provider value={me}>
            <Shell name={options.name} signOut={signOut} />
          </MeContext.Provider>
        ) : (
          <SignIn {...options} leaving={() => sessionStorage.setItem(DESTINATION, location.hash)} />
        )
      }
    </Load>
  );
}
