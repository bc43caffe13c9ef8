/** URLs that are their own credential. Each is derived, so it is the same on every replay and stored nowhere. */
import { timingSafeEqual } from "node:crypto";
import type { Secret } from "../keys/secret.js";
import { idTime } from "../store/ids.js";
import { type DigestKind, digestSlot, splitSlot } from "./machine/slots.js";

/** A token for one slot of one task. The task's age picks the key, so a rotation of the secret does not change it. */
export function linkToken(secret: Secret, task: string, slot: string): string {
  const mac = secret.keyFor(idTime(task)).mac("link", `${task} ${slot}`);
  return `${task}.${splitSlot(slot).id}.${mac.slice(0, 32)}`;
}

/** The task and slot that a token stands for, if it is genuine and of this kind. */
export function readLink(secret: Secret, kind: DigestKind, token: string): { task: string; slot: string } | undefined {
  const [task = "", id = ""] = token.split(".");
  const slot = digestSlot(kind, id);
  const [given, expected] = [Buffer.from(token), Buffer.from(linkToken(secret, task, slot))];
  return given.length === expected.length && timingSafeEqual(given, expected) ? { task, slot } : undefined;
}
