import { z } from "zod";
import { PROTOCOL_VERSIONS } from "../../protocol/versions.js";
import { flag } from "./values.js";

/** YAML reads an unquoted 1.0 or 0.3 as a number. */
const version = z.preprocess(
  (value) => PROTOCOL_VERSIONS.find((name) => Number(name) === value) ?? value,
  z.enum(PROTOCOL_VERSIONS),
);

/** The versions that may be spoken to another agent. */
export const versionsSchema = z.array(version).min(1, "must list a version").prefault(["1.0"]);

/** The versions that are served. */
export const protocolsSchema = versionsSchema.refine(
  (versions) => versions.length === 0 || versions.includes("1.0"),
  'must include "1.0"',
);

export const cardSchema = z
  .strictObject({ securityRequirements: flag.prefault(true), sign: flag.prefault(true) })
  .prefault({});
