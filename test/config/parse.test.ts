import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import { pino } from "pino";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { parseConfig } from "../../src/config/index.js";
import { duration, flag, integer, size } from "../../src/config/values.js";

const directory = resolve("/srv/orders");
const parse = (input) => parseConfig(input, { directory });
const auth = { issuers: [{ issuer: "https://login.example.com", audience: "orders", jwks: "keys/login.json" }] };
const tls = { cert: "cert.pem", key: "key.pem" };
const secret = randomBytes(32).toString("base64url");

beforeEach(() => void vi.stubEnv("LEGATE_SECRET", undefined));
afterEach(() => void vi.unstubAllEnvs());

describe("values", () => {
  const schemas = { duration, size, integer, flag };

  it.each([
    ["duration", [250, "250", "250ms", " 0.25 s "], 250],
    ["duration", ["7d", "168h", "10080m"], 604_800_000],
    ["size", [33_554_432, "33554432", "32MiB", "32768 KiB"], 33_554_432],
    ["size", ["1.5MB", "1500kB"], 1_500_000],
    ["integer", [64, "64", " 64 "], 64],
    ["flag", [false, "false", "False", "no", "off", "0"], false],
    ["flag", [true, "true", "yes", "1"], true],
  ])("reads every spelling of a %s: %j", (name, spellings, expected) => {
    for (const spelling of spellings) expect(schemas[name].parse(spelling)).toBe(expected);
  });

  it.each([
    ["duration", ["", "-1s", -1, "1M", "1 week", "1h30m", "1,5s", "1constructor", Number.POSITIVE_INFINITY, null]],
    ["size", ["32M", "32Mb", "MiB", 0.5, "99999999TiB"]],
    ["integer", ["1.000", "1,000", "1e3", "0x10", 1.5, true]],
    ["flag", ["", "maybe"]],
  ])("refuses a %s that could be misread", (name, spellings) => {
    expect(spellings.filter((spelling) => schemas[name].safeParse(spelling).success)).toEqual([]);
  });
});

describe("parseConfig", () => {
  it("has a default for every key", () => {
    expect(parse({})).toMatchObject({
      listen: { host: "127.0.0.1", port: 4100 },
      trustedProxies: [],
      store: { kind: "sqlite", path: resolve(directory, ".legate/legate.db") },
      egress: { allow: [] },
      card: { securityRequirements: true },
      log: { level: "info" },
      streams: { heartbeat: 5000 },
      limits: {
        bodyBytes: 32 * 2 ** 20,
        depth: 64,
        parts: 1000,
        idLength: 256,
        metadataBytes: 65_536,
        streams: 20_000,
        streamsPerOwner: 10_000,
        outputBytes: 256 * 2 ** 20,
        running: 10_000,
      },
      deadlines: { running: 900_000, waiting: 604_800_000, approval: 86_400_000, drain: 25_000 },
      cluster: { lease: 10_000, poll: 1000 },
      approvals: { clients: [] },
    });
  });

  it.each(["sqlite:data/a.db", "postgres://db.example.com/legate"])("leaves its own result unchanged: %s", (store) => {
    const logger = pino({ level: "silent" });
    const egress = { allow: ["https://Hooks.example.com:443/"] };
    const addresses = { listen: "[::]:0", grpc: 4101, publicUrl: "https://example.com/orders/" };
    const config = parse({ ...addresses, store, auth, tls, secret, logger, egress });

    expect(config).toMatchObject({
      publicUrl: "https://example.com/orders",
      egress: { allow: ["https://hooks.example.com"] },
    });
    expect(config.logger).toBe(logger);
    expect(parseConfig(config, { directory: resolve("/elsewhere") })).toEqual(config);
  });

  it.each([
    ["localhost:80", { host: "localhost", port: 80 }],
    ["[::1]:0", { host: "::1", port: 0 }],
    [8080, { host: "127.0.0.1", port: 8080 }],
  ])("reads the address %s", (listen, expected) => {
    expect(parse({ listen }).listen).toEqual(expected);
  });

  it.each([
    [{ listen: ":4100" }, "listen: must be host:port"],
    [{ listen: "::1:4100" }, "listen: must be host:port"],
    [{ grpc: "127.0.0.1:65536" }, "grpc: must be host:port"],
    [{ publicUrl: "example.com" }, "publicUrl: must be an http"],
    [{ store: "sqlite::memory:" }, "store: must be sqlite:"],
    [{ store: "sqlite:///legate.db" }, "store: must be sqlite:"],
    [{ protocols: ["0.2"] }, 'protocols[0]: must be "1.0"'],
    [{ tls: { cert: "a" } }, "tls.key: is required"],
    [{ trustedProxies: ["0.0.0.0/0"] }, "trustedProxies[0]: would trust every caller"],
    [{ egress: { allow: ["https://example.com/hooks"] } }, "egress.allow[0]: must be one origin"],
    [{ limits: { depth: 0 } }, "limits.depth: must be more than 0"],
    [{ streams: { heartbeat: "30d" } }, "streams.heartbeat: must be 24d or less"],
    [{ cluster: { leese: "1s" } }, "cluster.leese: unknown key; the keys here are lease, poll"],
  ])("refuses %j", (input, message) => {
    expect(() => parse(input)).toThrow(message);
    expect(() => parse(input)).toThrow(expect.objectContaining({ code: "INVALID_CONFIG" }));
  });

  it("takes the secret from the environment unless it is set", () => {
    vi.stubEnv("LEGATE_SECRET", secret);
    const other = randomBytes(32).toString("base64url");
    expect([parse({}).secret, parse({ secret: other }).secret]).toEqual([secret, other]);
  });

  it("never quotes a secret or a database URL", () => {
    vi.stubEnv("LEGATE_SECRET", "hunter2");
    const attempt = () => parse({ store: "mysql://root:hunter2@db/legate" });
    expect(attempt).toThrow(/store: .*\nsecret: LEGATE_SECRET must be 32 random bytes/);
    expect(attempt).not.toThrow("hunter2");
  });
});

describe.each(["listen", "grpc"])("%s beyond loopback", (key) => {
  const open = { [key]: "0.0.0.0:4100" };
  const proxied = { trustedProxies: ["10.0.0.0/8"], publicUrl: "https://orders.example.com" };

  it.each(["0.0.0.0:1", "[::]:1", "192.0.2.1:1", "127.0.0.1.example.com:1"])("needs auth on %s", (address) => {
    expect(() => parse({ [key]: address, tls })).toThrow(`${key}: ${address} is beyond loopback, so set auth`);
  });

  it.each([{}, { ...proxied, trustedProxies: [] }, { ...proxied, publicUrl: "http://orders.example.com" }])(
    "is refused in the clear with %j",
    (rest) => expect(() => parse({ ...open, auth, ...rest })).toThrow("either tls, or trustedProxies and an https"),
  );

  it.each([{ tls }, proxied])("is allowed with auth and %j", (rest) => {
    expect(parse({ ...open, auth, ...rest })[key]).toEqual({ host: "0.0.0.0", port: 4100 });
  });
});
