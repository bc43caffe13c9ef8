import { createHash, randomBytes } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { skill } from "legate";
import { onTestFinished } from "vitest";
import { parseConfig } from "../../src/config/index.js";
import { openBlobs } from "../../src/deployment/blobs.js";
import { openDeployment } from "../../src/deployment/deployment.js";

export const MiB = 2 ** 20;
export const CONTENT = randomBytes(2 * MiB + 12_345);

export const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");
export const reading = (run, more = {}) => skill({ description: "Reads", effect: "read", run, ...more });
export const partOf = (task, name = "result") => task.artifacts.find((artifact) => artifact.name === name).parts[0];
export const saidBy = (task) => task.status.message.parts[0].text;

export async function* chunked(bytes, size = 100_000) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

/** Follows a link to wherever the server listens now. */
export const follow = (caller, url, { method = "GET", headers = {} } = {}) =>
  caller.request(method, url.slice(url.indexOf("/_legate")), undefined, { headers });

export const downloaded = async (caller, url) => digest(Buffer.from(await (await follow(caller, url)).arrayBuffer()));

/** The paths of the files under a folder. */
export const filesUnder = (folder) =>
  existsSync(folder)
    ? readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
    : [];

export const defaultFolder = ({ config }) => join(dirname(config.store.slice("sqlite:".length)), "files");

/** Opens a deployment as a command does, with its blobs. */
export async function beside(keys) {
  const config = parseConfig(keys);
  const deployment = await openDeployment(config, { serving: false });
  const blobs = openBlobs(config, deployment);
  onTestFinished(() => blobs.close().then(deployment.close));
  return { deployment, blobs };
}
