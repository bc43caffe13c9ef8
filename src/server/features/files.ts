import { downloadRoute } from "../../admin/files.js";
import { openBlobs } from "../../deployment/blobs.js";
import { Chores } from "../../deployment/chores.js";
import { fileLinks } from "../../engine/files/links.js";
import { keptFile, sweepFiles } from "../../store/files.js";
import type { Feature, Site } from "../feature.js";

const SWEEP_MS = 60_000;

/** Stores large files, serves their links, and removes the ones that no task names. */
export function filesFeature({ deployment, addresses, clock }: Site): Feature {
  const { config, database, egress, log, secret } = deployment;
  const blobs = openBlobs(config, deployment, { isKept: async (id) => (await keptFile(database, id)) !== undefined });
  const chores = new Chores(log);
  const stopping = new AbortController();
  let sweep: (() => Promise<void>) | undefined;
  const links = fileLinks({
    secret,
    publicUrl: () => addresses.publicUrl,
    clock,
    lifetime: config.files.linkLifetime,
  });
  return {
    provides: { files: { ...links, blobs, outbound: egress, limits: config.files, sweep: () => void sweep?.() } },
    routes: (engine) => [downloadRoute(engine, { audited: config.audit.reads })],
    start() {
      sweep = chores.add("could not remove dropped files", SWEEP_MS, () =>
        sweepFiles(deployment, blobs, stopping.signal),
      );
      void sweep();
    },
    async stop() {
      stopping.abort();
      await chores.stop();
      await blobs.close();
    },
  };
}
