import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../support/loopback.js";

/** A certificate for localhost. OpenSSL comes with Debian's PostgreSQL. */
export function selfSigned() {
  const cwd = scratchFolder();
  const args = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout key -out cert";
  execFileSync("openssl", args.split(" "), { cwd, stdio: "ignore" });
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  return { cert: read("cert"), key: read("key"), certFile: join(cwd, "cert") };
}
