import { join } from "node:path";
import type { Config } from "../config/index.js";
import type { Backend } from "../store/blobs/backend.js";
import { Blobs, type BlobsOptions } from "../store/blobs/blobs.js";
import { type Deployment, directoryOf } from "./deployment.js";

/** The deployment's stored files. Nothing is loaded or connected until one is touched. Close it when done. */
export function openBlobs(
  config: Config,
  deployment: Pick<Deployment, "secret" | "egress">,
  { isKept }: Pick<BlobsOptions, "isKept"> = {},
): Blobs {
  return new Blobs({ keys: () => deployment.secret.keys("files"), open: backendOf(config, deployment), isKept });
}

/** Gives the function that opens the place where this configuration keeps its files. */
function backendOf(config: Config, { egress }: Pick<Deployment, "egress">): () => Promise<Backend> {
  const { files, store } = config;
  const { s3 } = files;
  if (s3) {
    const outbound = egress.configured(s3.url, { plaintext: s3.plaintext });
    return async () => (await import("../store/blobs/s3.js")).s3Backend(s3, outbound);
  }
  if (store.kind === "postgres" && !files.folder)
    return async () => (await import("../store/blobs/postgres.js")).postgresBackend(store);
  const folder = files.folder ?? join(directoryOf(config), "files");
  return async () => (await import("../store/blobs/folder.js")).folderBackend(folder);
}
