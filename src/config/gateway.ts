import { z } from "zod";
import { EFFECT_CLASSES } from "../agent/effect.js";
import { scopes } from "./identity-values.js";
import { peerName } from "./peers.js";
import { flag, interval, positive, section, text } from "./values.js";

const modes = z
  .array(z.string().regex(/^[^/\s]+\/\S/, "must be a media type, such as image/*"))
  .min(1, "must not be empty");

const entry = z.strictObject({
  scopes,
  obeysSkillId: flag.default(false),
  skills: z.record(text, z.strictObject({ effect: z.enum(EFFECT_CLASSES).optional(), scopes })).optional(),
  inputModes: modes.optional(),
  outputModes: modes.optional(),
  timeout: positive(interval).optional(),
  deduplicate: flag.default(true),
  anonymous: flag.default(false),
  conversation: section({ answersByContext: flag.default(false) }),
});

/** The peers to serve behind this server's gate, by name. An empty entry takes the defaults. */
export const gatewaySchema = z
  .record(
    peerName,
    z.preprocess((value: z.input<typeof entry> | null) => value ?? {}, entry),
  )
  .default({});
