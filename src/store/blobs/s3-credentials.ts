/** Supplies the credentials that sign S3 requests: fixed ones, from a file, or from a provider function. */
import { readFile } from "node:fs/promises";

export interface S3Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string | undefined;
  expiration?: Date | undefined;
}

/** Returns the current key. The AWS SDK's credential providers are such functions. */
export type S3CredentialsProvider = () => S3Credentials | Promise<S3Credentials>;

/** The configuration allows exactly one of the three sources. */
export interface S3CredentialSettings extends Partial<Omit<S3Credentials, "expiration">> {
  credentials?: S3CredentialsProvider | undefined;
  credentialsFile?: string | undefined;
  /** The section of a shared credentials file. */
  profile?: string | undefined;
}

export interface CredentialSource {
  get(): Promise<S3Credentials>;
  /** Makes the next `get` fetch fresh credentials. Absent for fixed credentials. */
  invalidate?(): void;
}

const RENEW_BEFORE_EXPIRY_MS = 300_000;
/** How long credentials without an expiry are cached. */
const REUSE_MS = 60_000;
const PROVIDER_TIMEOUT_MS = 10_000;

export function createCredentialSource(settings: S3CredentialSettings): CredentialSource {
  const { credentials, credentialsFile, profile = "default" } = settings;
  if (credentials) return cacheProvider(credentials);
  if (credentialsFile) return { get: () => readCredentialsFile(credentialsFile, profile), invalidate() {} };
  return { get: async () => settings as S3Credentials };
}

function cacheProvider(provider: S3CredentialsProvider): CredentialSource {
  let cached: { key: S3Credentials; renewAt: number; expiresAt: number } | undefined;
  let renewal: Promise<S3Credentials> | undefined;

  async function renew(): Promise<S3Credentials> {
    try {
      const key = await callProvider(provider);
      const now = Date.now();
      const lifetime = key.expiration ? new Date(key.expiration).getTime() - now : 2 * REUSE_MS;
      cached = {
        key,
        renewAt: now + Math.max(lifetime / 2, lifetime - RENEW_BEFORE_EXPIRY_MS),
        expiresAt: now + lifetime,
      };
      return key;
    } catch (error) {
      if (cached && Date.now() < cached.expiresAt) return cached.key;
      throw new Error(`files.s3.credentials failed: ${error}`);
    } finally {
      renewal = undefined;
    }
  }

  return {
    async get() {
      if (cached && Date.now() < cached.renewAt) return cached.key;
      renewal ??= renew();
      return renewal;
    },
    invalidate() {
      cached = undefined;
    },
  };
}

async function callProvider(provider: S3CredentialsProvider): Promise<S3Credentials> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, PROVIDER_TIMEOUT_MS, new Error(`no answer within ${PROVIDER_TIMEOUT_MS / 1000} s`));
  });
  const key = await Promise.race([Promise.resolve().then(() => provider()), late]).finally(() => clearTimeout(timer));
  if (!key?.accessKeyId || !key.secretAccessKey) throw new Error("it must return accessKeyId and secretAccessKey");
  return key;
}

/** Reads a shared credentials file, or the JSON that AWS's tools print. Errors never quote the content. */
async function readCredentialsFile(path: string, profile: string): Promise<S3Credentials> {
  const problem = (reason: string) => new Error(`files.s3.credentialsFile ${reason}`);
  const content = await readFile(path, "utf8").catch((error) =>
    Promise.reject(problem(`cannot be read: ${error.message}`)),
  );
  const text = content.trim();
  const isJson = text.startsWith("{");
  const fields = new Map(
    // aws_access_key_id and AccessKeyId are the same field.
    (isJson ? parseJson(text) : parseProfile(text, profile)).map(([name, value]) => [
      name.toLowerCase().replace(/^aws|_/g, ""),
      value,
    ]),
  );
  const [accessKeyId, secretAccessKey] = [fields.get("accesskeyid"), fields.get("secretaccesskey")];
  if (accessKeyId && secretAccessKey)
    return { accessKeyId, secretAccessKey, sessionToken: fields.get("sessiontoken") ?? fields.get("token") };
  throw problem(
    isJson
      ? "must be valid JSON with AccessKeyId and SecretAccessKey"
      : `has no [${profile}] with aws_access_key_id and aws_secret_access_key`,
  );
}

function parseJson(text: string): [string, string][] {
  try {
    const json = JSON.parse(text);
    return Object.entries(json.Credentials ?? json);
  } catch {
    return [];
  }
}

function parseProfile(text: string, profile: string): [string, string][] {
  const section = text.split(/^\s*\[/m).find((part) => part.split("]")[0]?.trim() === profile) ?? "";
  return Array.from(section.matchAll(/^[ \t]*(\w+)[ \t]*=[ \t]*"?([^\s"]+)/gm), ([, name = "", value = ""]) => [
    name,
    value,
  ]);
}
