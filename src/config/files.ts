import { z } from "zod";
import type { S3CredentialsProvider } from "../store/blobs/s3-credentials.js";
import { callable, duration, flag, interval, type PathSchema, positive, size, text } from "./values.js";

/** Fits in the 10,000 parts that an S3 multipart upload may have. */
const S3_MAX_BYTES = 64 * 2 ** 30;

const bucketUrl = text
  .refine((value) => {
    const url = URL.parse(value);
    return /^https?:$/.test(url?.protocol ?? "") && !url?.username && !url?.password && !url?.search && !url?.hash;
  }, "must be the bucket's URL, such as https://my-bucket.s3.eu-west-1.amazonaws.com")
  .transform((value) => new URL(value).href.replace(/\/$/, ""));

/** The region in a host of AWS, Backblaze, Wasabi, Scaleway or OVH. They reject a signature for another region. */
const REGION_IN_HOST =
  /(?:^|\.)s3(?:-fips|-accesspoint)?(?:\.dualstack)?[.-](?!external-|accelerate)([a-z\d-]+)\.(?:(?:vpce\.)?amazonaws\.com(?:\.cn)?|backblazeb2\.com|wasabisys\.com|scw\.cloud|io\.cloud\.ovh\.net)$/;

const s3Schema = (path: PathSchema) =>
  z
    .strictObject({
      url: bucketUrl,
      prefix: z
        .string()
        .regex(
          /^(\w[\w.-]*\/?)?((?<=\/)\w[\w.-]*\/?)*$/,
          "must be names of letters, digits, _, . and -, such as legate/files/",
        )
        .default(""),
      /** Defaults to the region in the URL, or else us-east-1. */
      region: text.optional(),
      accessKeyId: text.optional(),
      secretAccessKey: text.optional(),
      sessionToken: text.optional(),
      /** A shared credentials file or a JSON file, read for each request. */
      credentialsFile: path.optional(),
      profile: text.optional(),
      credentials: callable<S3CredentialsProvider>("must be a function. In a file, use credentialsFile").optional(),
      /** Permits plain HTTP beyond loopback. */
      plaintext: flag.default(false),
    })
    .refine(({ accessKeyId, secretAccessKey, sessionToken, credentialsFile, credentials }) => {
      const sources = [accessKeyId ?? secretAccessKey ?? sessionToken, credentialsFile, credentials].filter(Boolean);
      return sources.length === 1 && (credentialsFile || credentials || (accessKeyId && secretAccessKey));
    }, "takes exactly one of: accessKeyId with secretAccessKey, credentialsFile, or credentials")
    .refine(({ profile, credentialsFile }) => !profile || credentialsFile, {
      path: ["profile"],
      error: "needs credentialsFile",
    })
    .transform((s3) => ({
      ...s3,
      region: s3.region ?? REGION_IN_HOST.exec(new URL(s3.url).hostname)?.[1] ?? "us-east-1",
    }));

export const filesSchema = (path: PathSchema) =>
  z
    .strictObject({
      /** With neither `folder` nor `s3`, files are kept beside a SQLite store, or inside a PostgreSQL one. */
      folder: path.optional(),
      s3: s3Schema(path).optional(),
      /** The total size of one task's files. */
      maxBytes: positive(size).prefault("16GiB"),
      linkLifetime: positive(duration).prefault("15m"),
      /** Limits for each file that a request gives by URL. */
      fetchBytes: positive(size).prefault("256MiB"),
      fetchTimeout: positive(interval).prefault("5m"),
    })
    .refine(({ folder, s3 }) => !(folder && s3), "takes folder or s3, not both")
    .refine(({ s3, maxBytes }) => !s3 || maxBytes <= S3_MAX_BYTES, {
      path: ["maxBytes"],
      error: "must be 64GiB or less with s3",
    })
    .prefault({});
