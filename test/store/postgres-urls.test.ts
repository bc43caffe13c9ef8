import { execFile } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { inspect, promisify } from "node:util";
import sql from "sql-template-tag";
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { parseConfig } from "../../src/config/index.js";
import { openDatabase } from "../../src/store/open.js";
import { createAuthority } from "../support/authority.js";
import { scratchFolder } from "../support/loopback.js";
import { BIN, freePort, query, startPostgres } from "../support/postgres.js";
import { spawnServer } from "../support/process.js";
import { newSecret, POSTGRES } from "../support/stores.js";
import { claim } from "./open.js";

const HBA = `local all all scram-sha-256
hostssl all tls_only all scram-sha-256
hostnossl all clear_only all scram-sha-256
hostssl all leaf all cert
hostssl all no_scram all password
host all legate,odd,renewed all scram-sha-256
`;
const ODD_PASSWORD = "a#b?c+d:é";
const SESSION =
  "SELECT concat_ws(' ', CASE WHEN ssl THEN 'tls' ELSE 'clear' END, current_user, current_setting('work_mem')) AS seen FROM pg_stat_ssl WHERE pid = pg_backend_pid()";

describe.skipIf(!POSTGRES)("a PostgreSQL URL", () => {
  let server;
  /** What each {name} in a URL stands for. */
  let values;
  const fill = (text) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);

  beforeAll(async () => {
    const authority = await createAuthority();
    const { cert, key } = await authority.issue({ type: "dns", value: "localhost" });
    const tls = { ssl: true, ssl_cert_file: "../cert", ssl_key_file: "../key", ssl_ca_file: "../ca" };
    const settings = { ...tls, hba_file: "hba", unix_socket_directories: ".." };
    server = await startPostgres({ settings, files: { cert, key, ca: authority.ca, hba: HBA } });
    const { password } = new URL(server.url);
    const roles = {
      tls_only: password,
      clear_only: password,
      no_scram: password,
      leaf: "-",
      renewed: "1",
      odd: ODD_PASSWORD,
    };
    for (const [role, secret] of Object.entries(roles))
      await query(server.url, `CREATE ROLE ${role} LOGIN SUPERUSER PASSWORD '${secret}'`);
    const ca = server.write("ca", authority.ca);
    const client = await authority.issue({ type: "dns", value: "client" });
    values = {
      password,
      port: server.port,
      closed: await freePort(),
      login: `postgres://legate:${password}`,
      ip: `127.0.0.1:${server.port}/postgres`,
      name: `localhost:${server.port}/postgres`,
      ca,
      otherCa: server.write("other", (await createAuthority("CN=Another authority")).ca),
      cert: server.write("client.crt", client.cert),
      key: join(dirname(ca), "client.key"),
      socket: encodeURIComponent(dirname(ca)),
      passfile: join(dirname(ca), "passfile"),
    };
    writeFileSync(values.key, client.key, { mode: 0o600 });
    const lines = `# comment\r\nelsewhere:*:*:*:wrong\r\n127.0.0.1:*:postgres:odd:${ODD_PASSWORD.replace(":", "\\:")}\r\n`;
    writeFileSync(values.passfile, lines, { mode: 0o600 });
  });
  afterAll(() => server.remove());
  afterEach(() => vi.unstubAllEnvs());

  async function open(store) {
    const database = await openDatabase(parseConfig({ store }).store, { serving: false });
    onTestFinished(() => database.close());
    return database;
  }
  const legate = async (url) => (await (await open(fill(url))).read(sql([SESSION])))[0].seen;
  const psql = async (url) =>
    (await promisify(execFile)(join(BIN, "psql"), ["-XAtwc", SESSION, fill(url)])).stdout.trim();

  it.each([
    ["{login}@{ip}", "tls"],
    ["{login}@{ip}?sslmode=disable", "clear"],
    ["postgres://tls_only:{password}@{ip}", "tls"],
    ["postgres://clear_only:{password}@{ip}", "clear"],
    ["{login}@{name}?sslmode=require&sslrootcert={ca}", "tls"],
    ["{login}@{ip}?sslmode=verify-ca&sslrootcert={ca}", "tls"],
    ["{login}@{name}?sslmode=verify-full&sslrootcert={ca}&channel_binding=require", "tls"],
    ["{login}@{name}?hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert={ca}", "tls"],
    ["postgres://leaf@{name}?sslmode=verify-full&sslrootcert={ca}&sslcert={cert}&sslkey={key}", "tls leaf"],
    ["{login}@127.0.0.1:{closed},{ip}?target_session_attrs=read-write", "tls"],
    ["postgresql:///postgres?host=127.0.0.1,127.0.0.1&port={closed},{port}&user=legate&password={password}", "tls"],
    ["{login}@{socket}:{port}/postgres?sslmode=require", "clear"],
    ["{login}@127.0.0.1:{port}/other?dbname=postgres&options=-c%20work_mem%3D7MB", "tls legate 7MB"],
    [`postgres://odd:${ODD_PASSWORD}@{ip}`, "tls odd"],
    [`postgres://odd@{ip}?password=${ODD_PASSWORD}`, "tls odd"],
    ["postgres://odd@{ip}?passfile={passfile}", "tls odd"],
  ])("connects as psql does: %s", async (url, expected) => {
    const seen = await legate(url);
    expect(seen).toContain(expected);
    expect(seen).toBe(await psql(url));
  });

  it.each([
    ["{login}@{ip}?sslmode=verify-full&sslrootcert={ca}", /sslmode=verify-ca/],
    ["{login}@{name}?sslmode=verify-ca&sslrootcert={otherCa}", /sslrootcert=FILE/],
    ["{login}@{name}?sslmode=verify-ca", /sslrootcert=FILE/],
    ["{login}@{name}?sslmode=verify-full&sslrootcert=system", /self.signed.*sslrootcert=FILE/],
    ["{login}@{name}?sslmode=verify-full&sslrootcert={ca}.missing", /sslrootcert cannot be read/],
    ["postgres://tls_only:{password}@{ip}?sslmode=disable", /pg_hba.conf/],
    ["postgres://no_scram:{password}@{ip}?channel_binding=require", /channel_binding=require needs/],
    ["postgres://legate@{ip}", /asks for a password/],
    ["{login}@{ip}?sslmod=verify-full", /parameter sslmod/],
    ["{login}@{ip}?sslmode=verify_full", /sslmode must be one of/],
    ["{login}@{ip}?connect_timeout=30s", /connect_timeout must be a whole number/],
  ])("fails as psql does, and says why: %s", async (url, reason) => {
    const error = await legate(url).catch((thrown) => thrown);
    expect(error.message).toMatch(reason);
    expect(inspect(error)).not.toContain(values.password);
    await expect(psql(url)).rejects.toThrow();
  });

  it.each([
    ["{ip}?sslmode=require", "sslmode=no-verify"],
    ["{ip}?sslmode=prefer", "sslmode=no-verify"],
    ["{ip}?ssl=true", "sslmode=no-verify"],
    ["{ip}?sslmode=require&sslrootcert={ca}", "sslmode=verify-ca"],
    ["{ip}?sslrootcert={ca}", "sslmode=verify-ca"],
  ])("verifies the server although psql would not, and works with what its error says to add: %s", async (url, fix) => {
    await expect(legate(`{login}@${url}`)).rejects.toThrow(fix);
    expect(await legate(`{login}@${url}&${fix}`)).toContain("tls");
  });

  it("takes what it leaves out from the environment", async () => {
    const env = {
      PGHOST: "localhost",
      PGPORT: "{port}",
      PGUSER: "legate",
      PGPASSWORD: "{password}",
      PGSSLMODE: "verify-full",
    };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, fill(value));
    await expect(legate("postgres:///postgres")).rejects.toThrow("sslrootcert");
    vi.stubEnv("PGSSLROOTCERT", values.ca);
    expect(await legate("postgres:///postgres")).toBe(await psql("postgres:///postgres"));
  });

  it("trusts the authorities of the process with sslrootcert=system", async () => {
    const store = fill("{login}@{name}?sslrootcert=system");
    const env = { NODE_EXTRA_CA_CERTS: values.ca };
    const node = await spawnServer(new URL("agent.js", import.meta.url), { store, secret: newSecret(), env });
    expect((await fetch(`${node.url}/readyz`)).status).toBe(200);
  });

  it("never falls back to no TLS when it names a mode", async () => {
    await expect(legate(`${POSTGRES}?sslmode=no-verify`)).rejects.toThrow(/does not support SSL.*sslmode=disable/);
  });

  it("waits for a database that is slow to wake, for as long as connect_timeout says", async () => {
    const awake = Date.now() + 3500;
    const slow = createServer((client) => {
      const forward = () => client.pipe(connect(server.port, "127.0.0.1").on("error", () => {})).pipe(client);
      client.on("error", () => {});
      setTimeout(forward, awake - Date.now());
    });
    await once(slow.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void slow.close());
    const url = `{login}@127.0.0.1:${slow.address().port}/postgres`;
    await expect(legate(`${url}?connect_timeout=1`)).rejects.toThrow(/within 1 s.*raise connect_timeout/);
    expect(await Promise.all([legate(`${url}?connect_timeout=30`), legate(url)])).toHaveLength(2);
  });

  it("passes over a standby among its hosts", async () => {
    const standby = await startPostgres({ settings: { hba_file: "hba" }, files: { hba: "host all all all trust\n" } });
    onTestFinished(standby.remove);
    await standby.crash();
    standby.write("data/standby.signal", "");
    await standby.start();
    const database = await open(fill(`{login}@127.0.0.1:${standby.port},{ip}`));
    expect(await database.commit([[claim("on the primary")]])).toEqual([]);
    expect(await database.read(sql`SELECT key FROM claims`)).toEqual([{ key: "on the primary" }]);
  });

  it.each(["file", "function"])("reads a password from a %s for each new connection", async (source) => {
    const passwordFile = join(scratchFolder(), "password");
    let current;
    const renew = async (password) => {
      current = password;
      writeFileSync(passwordFile, `${password}\r\n`);
      await query(server.url, `ALTER ROLE renewed PASSWORD '${password}'`);
      await query(server.url, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'renewed'");
    };
    await renew("first");
    const password = vi.fn(async () => current);
    const database = await open({
      url: fill("postgres://renewed@{ip}"),
      ...(source === "file" ? { passwordFile } : { password }),
    });
    await database.read(sql`SELECT 1`);
    await renew("second");
    expect(await database.commit([[claim(source)]])).toEqual([]);
    expect(await database.read(sql`SELECT 1 FROM claims WHERE key = ${source}`)).toHaveLength(1);
    if (source === "function")
      expect(password).toHaveBeenCalledWith({
        host: "127.0.0.1",
        port: server.port,
        user: "renewed",
        database: "postgres",
      });
  });

  it("names the source of a password that cannot be had", async () => {
    const url = fill("postgres://renewed@{ip}");
    await expect(open({ url, passwordFile: `${values.ca}.missing` })).rejects.toThrow(
      "store.passwordFile cannot be read",
    );
    await expect(open({ url, password: () => Promise.reject(new Error("sealed")) })).rejects.toThrow(
      /store.password failed.*sealed/,
    );
  });
});
