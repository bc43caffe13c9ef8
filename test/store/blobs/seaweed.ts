import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { AwsClient } from "aws4fetch";
import { vi } from "vitest";

/** SeaweedFS's program, if it is on the PATH. */
export const WEED = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, "weed"))
  .find(existsSync);

export const NO_WEED = "SeaweedFS is not installed: put `weed` on the PATH";

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/**
 * A real S3 server that checks signatures, with one bucket. By default it would listen beyond loopback. Writes wait
 * until it is 15 seconds old, so tests share one, and use it last.
 */
export async function startSeaweed() {
  const folder = mkdtempSync(join(tmpdir(), "legate-s3-"));
  const key = { accessKeyId: "legate", secretAccessKey: "a secret of the tests" };
  const credentials = [{ accessKey: key.accessKeyId, secretKey: key.secretAccessKey }];
  writeFileSync(
    join(folder, "s3.json"),
    JSON.stringify({ identities: [{ name: "legate", credentials, actions: ["Admin", "Read", "Write", "List"] }] }),
  );
  const names = ["s3", "master", "volume", "filer"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await freePorts(names.length);
  const flags = {
    ...Object.fromEntries(names.map((name, at) => [name, ports[at]])),
    ip: "127.0.0.1",
    "ip.bind": "127.0.0.1",
    dir: folder,
    "master.telemetry": false,
    "master.peers": "none",
    "volume.max": 32,
    "master.volumeSizeLimitMB": 1024,
    "filer.localSocket": join(folder, "filer.sock"),
    s3: true,
    "s3.config": join(folder, "s3.json"),
    "s3.localSocket": join(folder, "s3.sock"),
    "s3.port.iceberg": 0,
  };
  const args = Object.entries(flags).map(([name, value]) => `-${name}=${value}`);
  const weed = spawn(WEED, [`-logdir=${folder}`, "server", ...args], { cwd: folder, stdio: "ignore" });
  const exited = once(weed, "exit");
  async function stop() {
    weed.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true, force: true });
    // No flag moves these sockets into the folder.
    for (const [at, name] of names.entries())
      if (name.endsWith("grpc")) rmSync(`/tmp/seaweedfs-${name.split(".")[0]}-grpc-${ports[at]}.sock`, { force: true });
  }

  const url = `http://127.0.0.1:${ports[0]}/files`;
  const client = new AwsClient({ ...key, service: "s3", region: "us-east-1", retries: 0 });
  async function ask(path, init?) {
    const response = await client.fetch(url + path, init);
    if (!response.ok) throw new Error(`SeaweedFS answered ${response.status}: ${await response.text()}`);
    return response.text();
  }
  const patiently = (attempt) => vi.waitFor(attempt, { timeout: 40_000, interval: 200 });
  try {
    await patiently(() => ask("", { method: "PUT" }));
  } catch (error) {
    await stop();
    throw error;
  }
  return { s3: { url, ...key }, ask, stop };
}
