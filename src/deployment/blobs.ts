import { join } from "node:path";
import type { Config } from "../config/index.js";
import type { Egress } from "../egress/index.js";
import type { BlobBackend } from "../store/blobs/backend.js";
import { Blobs, type BlobsOptions } from "../store/blobs/blobs.js";
import { type Deployment, dataDirectory } from "./deployment.js";

/** Opens the deployment's file storage, which loads and connects its backend on first use. Close it when done. */
export function openBlobs(
  config: Config,
  { secret, egress }: Pick<Deployment, "secret" | "egress">,
  { isKept }: Pick<BlobsOptions, "isKept"> = {},
): Blobs {
  return new Blobs({ keys: () => secret.keys("files"), open: chooseBackend(config, egress), isKept });
}

function chooseBackend(config: Config, egress: Egress): () => Promise<BlobBackend> {
  const { files, store } = config;
  const { s3 } = files;
  if (s3) {
    const outbound = egress.configured(s3.url, { plaintext: s3.plaintext });
    return async () => (await import("../store/blobs/s3.js")).s3Backend(s3, outbound);
  }
  if (store.kind === "postgres" && !files.folder)
    return async () => (await import("../store/blobs/postgres.js")).postgresBackend(store);
  const folder = files.folder ?? join(dataDirectory(config), "files");
  return async () => (await import("../store/blobs/folder.js")).folderBackend(folder);
}
