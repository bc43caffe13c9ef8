/** OpenID Connect's scopes. They identify the user and grant no access, so providers add and drop them freely. */
export const IDENTITY_SCOPES: readonly string[] = ["openid", "profile", "email", "offline_access"];

/** Entra's name for all of an API's scopes that the client has consent for. */
export const isDefaultScope = (scope: string): boolean => /(^|\/)\.default$/.test(scope);

/** Returns the requested scopes that were not granted. Ignores case and any API URL prefix, which Microsoft changes. */
export function missingScopes(asked: readonly string[], listed: string | undefined): string[] {
  // RFC 6749, section 5.1: the response omits the list when every requested scope was granted.
  if (listed === undefined) return [];
  const granted = listed.toLowerCase().split(/[ ,]/);
  const isQualified = (long: string, short: string) => long.includes("://") && long.endsWith(`/${short}`);
  const isGranted = (scope: string) =>
    granted.some((one) => one === scope || isQualified(one, scope) || isQualified(scope, one));
  return asked.filter(
    (scope) => !IDENTITY_SCOPES.includes(scope) && !isDefaultScope(scope) && !isGranted(scope.toLowerCase()),
  );
}
