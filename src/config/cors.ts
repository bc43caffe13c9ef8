import { z } from "zod";
import { httpUrl } from "./address.js";

export const corsSchema = z
  .strictObject({ origins: z.array(httpUrl.transform((url) => url.origin)).default([]) })
  .prefault({});
