import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { parseConfig } from "../../../src/config/index.js";
import { createCredentialSource } from "../../../src/store/blobs/s3-credentials.js";
import { newId } from "../../../src/store/ids.js";
import { beside, CONTENT, chunked, reading } from "../../support/files.js";
import { loopback, scratchFolder } from "../../support/loopback.js";
import { host } from "../../support/server.js";
import { newStore } from "../../support/stores.js";

const keyNamed = (name) => ({
  accessKeyId: name,
  secretAccessKey: `secret/${name}+=`,
  sessionToken: `token-${name}==`,
});
const EXPIRED = "<Error><Code>ExpiredToken</Code><Message>The provided token has expired.</Message></Error>";

/** A bucket that accepts only the key named `valid`, and answers any other with `refusal`. */
async function startBucket() {
  const objects = new Map();
  const bucket = { valid: "first", refusal: EXPIRED, refused: 0, url: "" };
  const server = await loopback(async (request, response) => {
    const body = await buffer(request);
    const { authorization, "x-amz-security-token": token } = request.headers;
    if (!authorization.includes(`Credential=${bucket.valid}/`) || token !== keyNamed(bucket.valid).sessionToken) {
      bucket.refused++;
      return response.writeHead(400).end(bucket.refusal);
    }
    if (request.method === "PUT") objects.set(request.url, body);
    response.end(request.method === "GET" ? objects.get(request.url) : undefined);
  });
  return Object.assign(bucket, { url: `${server.url}/bucket` });
}

const openBlobs = async (s3) => (await beside({ ...(await newStore()), files: { s3 } })).blobs;
const put = (blobs) => blobs.put(newId(), chunked(Buffer.from("content")));
const asJson = (key) =>
  JSON.stringify({
    AccessKeyId: key.accessKeyId,
    SecretAccessKey: key.secretAccessKey,
    SessionToken: key.sessionToken,
  });

test("a function is called once for many requests, and again when S3 says that its key has expired", async () => {
  const bucket = await startBucket();
  const credentials = vi.fn(async () => ({ ...keyNamed(bucket.valid), expiration: new Date(Date.now() + 3_600_000) }));
  const blobs = await openBlobs({ url: bucket.url, credentials });
  const [blob] = await Promise.all([put(blobs), put(blobs), put(blobs)]);
  bucket.valid = "second";
  expect(`${await buffer(blobs.get(blob))}`).toBe("content");
  expect([credentials.mock.calls.length, bucket.refused]).toEqual([2, 1]);
});

test("a key is renewed before it expires, and used until then if its function fails", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: 0 });
  onTestFinished(() => vi.useRealTimers());
  const credentials = vi.fn(() => ({
    ...keyNamed(`${Date.now() / 60_000}`),
    expiration: new Date(Date.now() + 3_600_000),
  }));
  const source = createCredentialSource({ credentials });
  const keyAt = async (minute) => {
    vi.setSystemTime(minute * 60_000);
    return (await source.get()).accessKeyId;
  };
  expect([await keyAt(0), await keyAt(54), await keyAt(56)]).toEqual(["0", "0", "56"]);
  credentials.mockRejectedValue(new Error("STS is away"));
  expect(await keyAt(115)).toBe("56");
  await expect(keyAt(117)).rejects.toThrow(/files.s3.credentials failed.*STS is away/);
});

test.each([
  ["JSON", asJson],
  ["STS's answer", (key) => `\uFEFF{"Credentials": ${asJson(key)}}\r\n`],
  [
    "a shared credentials file",
    (
      key,
    ) => `\uFEFF[other]\r\naws_access_key_id=no\r\n\r\n[default]\r\n# aws_access_key_id = old\r\naws_access_key_id = ${key.accessKeyId}
aws_secret_access_key=${key.secretAccessKey} \r\naws_session_token = ${key.sessionToken}\r\n[last]\r\naws_session_token=no`,
  ],
])("a file that holds %s is read again for each request", async (_format, write) => {
  const bucket = await startBucket();
  const credentialsFile = join(scratchFolder(), "credentials");
  const blobs = await openBlobs({ url: bucket.url, credentialsFile });
  for (const name of ["first", "second"]) {
    bucket.valid = name;
    writeFileSync(credentialsFile, write(keyNamed(name)));
    await put(blobs);
  }
  expect(bucket.refused).toBe(0);
});

test("a file that holds no key is named, and not quoted", async () => {
  const credentialsFile = join(scratchFolder(), "credentials");
  const get = () => createCredentialSource({ credentialsFile, profile: "ops" }).get();
  await expect(get()).rejects.toThrow("credentialsFile cannot be read");
  writeFileSync(credentialsFile, "[default]\naws_access_key_id=a\naws_secret_access_key=b");
  await expect(get()).rejects.toThrow("has no [ops]");
  writeFileSync(credentialsFile, '{"SecretAccessKey": hunter2');
  await expect(get()).rejects.toThrow(/^(?!.*hunter2).*must be valid JSON/);
});

test("an expired key makes a task wait, and does not fail it", async () => {
  const bucket = await startBucket();
  bucket.valid = "none";
  const make = reading((_input, task) => task.artifact("report", chunked(CONTENT), { filename: "a.txt" }));
  const server = await host({ make }, { files: { s3: { url: bucket.url, ...keyNamed("first") } } });
  const caller = await server.as();
  const { id } = await caller.start();
  const soon = (check) => vi.waitFor(check, { timeout: 15_000, interval: 50 });
  await soon(() => expect(server.logs.join()).toContain("The provided token has expired"));
  bucket.valid = "first";
  await soon(async () => expect((await caller.get(id)).status.state).toBe("TASK_STATE_COMPLETED"));
});

test("a refusal carries S3's explanation, and no other part of its answer", async () => {
  const bucket = await startBucket();
  bucket.refusal = `<Error><Code>AuthorizationHeaderMalformed</Code><Message>the region 'us-east-1' is wrong;
expecting &apos;eu-west-1&apos;</Message><Token-0>hunter2</Token-0></Error>`;
  const error = await put(await openBlobs({ url: bucket.url, ...keyNamed("other") })).catch((thrown) => thrown);
  expect(error.message).toContain("the region 'us-east-1' is wrong; expecting 'eu-west-1'");
  expect(error.message).not.toContain("hunter2");
});

test.each([
  ["files.s3.eu-west-1.amazonaws.com", "eu-west-1"],
  ["s3.us-gov-west-1.amazonaws.com/files", "us-gov-west-1"],
  ["my.s3.files.s3-ap-southeast-2.amazonaws.com", "ap-southeast-2"],
  ["files.s3-fips.dualstack.ca-central-1.amazonaws.com", "ca-central-1"],
  ["files.s3.cn-north-1.amazonaws.com.cn", "cn-north-1"],
  ["bucket.vpce-1a2b.s3.eu-north-1.vpce.amazonaws.com/files", "eu-north-1"],
  ["s3.us-west-004.backblazeb2.com/files", "us-west-004"],
  ["s3-files.s3.amazonaws.com", "us-east-1"],
  ["files.s3-accelerate.amazonaws.com", "us-east-1"],
  ["s3.eu-west-1.example.com/files", "us-east-1"],
])("the region of %s is %s, unless one is set", (address, region) => {
  const parse = (more) =>
    parseConfig({ files: { s3: { url: `https://${address}`, ...keyNamed("a"), ...more } } }).files.s3;
  expect([parse().region, parse({ region: "auto" }).region]).toEqual([region, "auto"]);
});

test("exactly one source of the key must be set", () => {
  for (const keys of [{}, { accessKeyId: "a" }, { ...keyNamed("a"), credentialsFile: "b" }])
    expect(() => parseConfig({ files: { s3: { url: "https://files.example.com", ...keys } } })).toThrow(
      "exactly one of",
    );
});
