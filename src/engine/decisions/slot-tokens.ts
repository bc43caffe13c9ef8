/** Tokens for callback and sign-in URLs. Each is a MAC of a task and a slot, so it needs no storage and survives replay. */
import { timingSafeEqual } from "node:crypto";
import type { Secret } from "../../keys/secret.js";
import { idTime } from "../../store/ids.js";
import { type DigestKind, digestSlot, splitSlot } from "../machine/slots.js";

/** The key is chosen by the task's creation time, so rotating the secret does not change the token. */
export function createSlotToken(secret: Secret, task: string, slot: string): string {
  const mac = secret.keyFor(idTime(task)).mac("link", `${task} ${slot}`);
  return `${task}.${splitSlot(slot).id}.${mac.slice(0, 32)}`;
}

/** Returns the task and slot that a token refers to, or undefined if it is invalid or for another kind of slot. */
export function readSlotToken(secret: Secret, kind: DigestKind, token: string) {
  const [task = "", id = ""] = token.split(".");
  const slot = digestSlot(kind, id);
  const [given, expected] = [Buffer.from(token), Buffer.from(createSlotToken(secret, task, slot))];
  return given.length === expected.length && timingSafeEqual(given, expected) ? { task, slot } : undefined;
}
