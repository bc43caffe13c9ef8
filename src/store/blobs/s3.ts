import type { Outbound } from "../../egress/index.js";
import type { Backend } from "./backend.js";
import { piecesOf } from "./pieces.js";
import { S3Client, type S3Settings, valuesIn } from "./s3-client.js";

/** What one upload holds in memory. S3 takes 10,000 parts, each but the last of 5 MiB or more. */
const PART = 8 * 1024 * 1024;

/** An object for each blob. One that is larger than a part goes up as a multipart upload. */
export function s3Backend(settings: S3Settings, outbound: Outbound): Backend {
  const s3 = new S3Client(settings, outbound);
  const keyOf = (id: string) => settings.prefix + id;

  async function beginUpload(key: string): Promise<string> {
    const { xml } = await s3.send({ method: "POST", key, query: { uploads: "" } });
    return valuesIn(xml, "UploadId")[0] ?? "";
  }

  async function completeUpload(key: string, uploadId: string, parts: string): Promise<void> {
    const { xml } = await s3.send({
      method: "POST",
      key,
      query: { uploadId },
      headers: { "content-type": "application/xml" },
      body: `<CompleteMultipartUpload>${parts}</CompleteMultipartUpload>`,
      expected: ["NoSuchUpload"],
    });
    // The 200 comes before the work is done, and a repeat whose first answer was lost finds no upload. The object tells.
    if (!xml.includes("<CompleteMultipartUploadResult"))
      await s3.send({ method: "GET", key, headers: { range: "bytes=0-0" } });
  }

  return {
    async put(id, content) {
      const key = keyOf(id);
      let uploadId = "";
      let parts = "";
      for await (const { bytes: body, number, last } of piecesOf(content, PART)) {
        if (number === 0 && last) return void (await s3.send({ method: "PUT", key, body }));
        if (number === 0) uploadId = await beginUpload(key);
        const partNumber = String(number + 1);
        const { etag } = await s3.send({ method: "PUT", key, query: { partNumber, uploadId }, body });
        parts += `<Part><PartNumber>${partNumber}</PartNumber><ETag>${etag}</ETag></Part>`;
      }
      await completeUpload(key, uploadId, parts);
    },

    get: (id, { start, end }) =>
      s3.read({
        method: "GET",
        key: keyOf(id),
        headers: { range: `bytes=${start}-${end - 1}` },
        expected: ["NoSuchKey", "InvalidRange"],
      }),

    async delete(id) {
      const key = keyOf(id);
      // The parts of an upload that never ended are stored, though no object shows them.
      const { xml } = await s3.send({ method: "GET", query: { uploads: "", prefix: key } });
      for (const uploadId of valuesIn(xml, "UploadId"))
        await s3.send({ method: "DELETE", key, query: { uploadId }, expected: ["NoSuchUpload"] });
      await s3.send({ method: "DELETE", key, expected: ["NoSuchKey"] });
    },
  };
}
