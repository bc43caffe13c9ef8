import { z } from "zod";
import { duration, flag, interval, type PathSchema, positive, size, text } from "./values.js";

/** Within what 10,000 parts of a multipart upload hold. */
const S3_MAX_BYTES = 64 * 2 ** 30;

const bucketUrl = text
  .refine((value) => {
    const url = URL.parse(value);
    return /^https?:$/.test(url?.protocol ?? "") && !url?.username && !url?.password && !url?.search && !url?.hash;
  }, "must be the bucket's URL, such as https://my-bucket.s3.eu-west-1.amazonaws.com")
  .transform((value) => new URL(value).href.replace(/\/$/, ""));

const s3Schema = z.strictObject({
  url: bucketUrl,
  prefix: z
    .string()
    .regex(
      /^(\w[\w.-]*\/?)?((?<=\/)\w[\w.-]*\/?)*$/,
      "must be names of letters, digits, _, . and -, such as legate/files/",
    )
    .default(""),
  region: text.default("us-east-1"),
  accessKeyId: text,
  secretAccessKey: text,
  sessionToken: text.optional(),
  /** Permits plain HTTP beyond loopback. */
  plaintext: flag.default(false),
});

export const filesKeys = (path: PathSchema) => ({
  files: z
    .strictObject({
      /** With neither of these, files are kept beside a SQLite store, or inside a PostgreSQL one. */
      folder: path.optional(),
      s3: s3Schema.optional(),
      /** All the files that one task stores. */
      maxBytes: positive(size).prefault("16GiB"),
      linkLifetime: positive(duration).prefault("15m"),
      /** Bounds on each file that a request names by URL. */
      fetchBytes: positive(size).prefault("256MiB"),
      fetchTimeout: positive(interval).prefault("5m"),
    })
    .refine(({ folder, s3 }) => !(folder && s3), "takes folder or s3, not both")
    .refine(({ s3, maxBytes }) => !s3 || maxBytes <= S3_MAX_BYTES, {
      path: ["maxBytes"],
      error: "must be 64GiB or less with s3",
    })
    .prefault({}),
});
