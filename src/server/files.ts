import { openBlobs } from "../deployment/blobs.js";
import type { HostContext } from "../deployment/host-context.js";
import type { PeriodicJobs } from "../deployment/periodic-jobs.js";
import { createFileLinks } from "../engine/files/links.js";
import { findKeptFile, sweepFiles } from "../store/files.js";

const SWEEP_MS = 60_000;

/** Sets up an agent's file storage, its download links, and the job that deletes files which no task refers to. */
export function setUpFiles({ deployment, addresses, clock }: HostContext) {
  const { config, database, egress, secret } = deployment;
  const blobs = openBlobs(config, deployment, {
    isKept: async (id) => (await findKeptFile(database, id)) !== undefined,
  });
  const links = createFileLinks({
    secret,
    publicUrl: () => addresses.publicUrl,
    clock,
    lifetime: config.files.linkLifetime,
  });
  let sweep: (() => Promise<void>) | undefined;
  return {
    forEngine: { ...links, blobs, outbound: egress, limits: config.files, sweep: () => void sweep?.() },
    start(jobs: PeriodicJobs): void {
      sweep = jobs.add("could not remove dropped files", SWEEP_MS, () => sweepFiles(deployment, blobs, jobs.signal));
      void sweep();
    },
    close: () => blobs.close(),
  };
}
