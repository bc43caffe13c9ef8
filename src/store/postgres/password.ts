import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Login, PostgresLocation } from "./location.js";
import type { UrlParameters } from "./url.js";

/** Looks up the password. Called for each new connection, so that a renewed password is picked up. */
export async function findPassword(
  location: PostgresLocation,
  parameters: UrlParameters,
  login: Login,
): Promise<string> {
  const password = await lookUp(location, parameters, login);
  if (typeof password === "string" && password) return password;
  throw new Error("the server asks for a password, and there is none. Put it in the URL, or set store.passwordFile");
}

async function lookUp({ password, passwordFile }: PostgresLocation, parameters: UrlParameters, login: Login) {
  try {
    if (passwordFile) return (await readFile(passwordFile, "utf8")).replace(/^\uFEFF|[\r\n]+$/g, "");
    if (password) return typeof password === "string" ? password : await password(login);
  } catch (error) {
    throw new Error(`store.${passwordFile ? "passwordFile cannot be read" : "password failed"}: ${error}`);
  }
  return parameters.password ?? searchPassfile(parameters.passfile ?? join(homedir(), ".pgpass"), login);
}

/** Each line is host:port:database:user:password. A star matches anything, and a backslash escapes a character. */
async function searchPassfile(path: string, { host, port, database, user }: Login): Promise<string | undefined> {
  const wanted = [host.startsWith("/") ? "localhost" : host, `${port}`, database, user];
  const text = await readFile(path, "utf8").catch(() => "");
  const lines = text.split(/\r?\n/).map((line) => line.match(/(?:\\.|[^\\:])+/g) ?? []);
  const plain = (field = "") => field.replace(/\\(.)/g, "$1");
  const found = lines.find((fields) => wanted.every((value, at) => fields[at] === "*" || plain(fields[at]) === value));
  return found && plain(found[4]);
}
