import { z } from "zod";
import { PROTOCOL_VERSION, PROTOCOL_VERSIONS } from "../protocol/versions.js";
import { flag } from "./values.js";

/** YAML reads an unquoted 1.0 or 0.3 as a number. */
const version = z.preprocess(
  (value) => PROTOCOL_VERSIONS.find((name) => Number(name) === value) ?? value,
  z.enum(PROTOCOL_VERSIONS),
);

const versions = z.array(version).min(1, "must list a version");

/** The versions that may be spoken to another agent. */
export const versionsSchema = versions.prefault([...PROTOCOL_VERSIONS]);

/** The versions that are served. When it is unset, all are served and the card's interfaces list only 1.0. */
export const protocolsSchema = versions
  .refine((listed) => listed.length === 0 || listed.includes(PROTOCOL_VERSION), `must include "${PROTOCOL_VERSION}"`)
  .optional();

export const cardSchema = z
  .strictObject({ securityRequirements: flag.prefault(true), sign: flag.prefault(true) })
  .prefault({});
