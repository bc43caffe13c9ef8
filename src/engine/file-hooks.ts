import type { Outbound } from "../egress/index.js";
import type { Blobs } from "../store/blobs/blobs.js";
import type { Links } from "./files/links.js";

/** What the engine needs to store files, to link to them, and to fetch those that a request names. */
export interface FileHooks extends Links {
  blobs: Blobs;
  /** Guarded: it takes addresses that callers chose. */
  outbound: Outbound;
  limits: { maxBytes: number; fetchBytes: number; fetchTimeout: number };
  /** Asks for dropped files to be removed now. */
  sweep(): void;
}
