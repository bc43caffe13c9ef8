import { z } from "zod";

export const oauthSchema = z.record(z.string(), z.never()).default({});
