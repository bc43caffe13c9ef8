import type { Outbound } from "../../egress/index.js";
import type { BlobBackend } from "./backend.js";
import { splitIntoPieces } from "./pieces.js";
import { findXmlValues, S3Client, type S3Settings } from "./s3-client.js";

/** The part size, and so the memory that one upload holds. S3 allows 10,000 parts of at least 5 MiB. */
const PART = 8 * 1024 * 1024;

/** Stores each blob as one object. A blob that is larger than a part is sent as a multipart upload. */
export function s3Backend(settings: S3Settings, outbound: Outbound): BlobBackend {
  const s3 = new S3Client(settings, outbound);
  const objectKey = (id: string) => settings.prefix + id;

  async function beginUpload(key: string): Promise<string> {
    const { xml } = await s3.send({ method: "POST", key, query: { uploads: "" } });
    return findXmlValues(xml, "UploadId")[0] ?? "";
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
    // A 200 can precede a failure, and a retry after a lost response finds no upload. So check that the object exists.
    if (!xml.includes("<CompleteMultipartUploadResult"))
      await s3.send({ method: "GET", key, headers: { range: "bytes=0-0" } });
  }

  return {
    async put(id, content) {
      const key = objectKey(id);
      let uploadId = "";
      let parts = "";
      for await (const { bytes: body, number, last } of splitIntoPieces(content, PART)) {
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
        key: objectKey(id),
        headers: { range: `bytes=${start}-${end - 1}` },
        expected: ["NoSuchKey", "InvalidRange"],
      }),

    async delete(id) {
      const key = objectKey(id);
      // Abort unfinished uploads too: S3 keeps their parts although no object exists.
      const { xml } = await s3.send({ method: "GET", query: { uploads: "", prefix: key } });
      for (const uploadId of findXmlValues(xml, "UploadId"))
        await s3.send({ method: "DELETE", key, query: { uploadId }, expected: ["NoSuchUpload"] });
      await s3.send({ method: "DELETE", key, expected: ["NoSuchKey"] });
    },
  };
}
