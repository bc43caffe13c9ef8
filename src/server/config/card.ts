import { z } from "zod";
import { flag } from "./values.js";

export const protocolsSchema = z
  .array(z.enum(["1.0"]))
  .min(1, "must list a version")
  .prefault(["1.0"]);

export const cardSchema = z
  .strictObject({ securityRequirements: flag.prefault(true), sign: flag.prefault(true) })
  .prefault({});
