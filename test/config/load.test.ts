import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { parseConfig } from "../../src/config/index.js";
import { loadConfig } from "../../src/config/load.js";

const directory = mkdtempSync(join(tmpdir(), "legate-config-"));
const file = join(directory, "legate.yaml");
afterAll(() => rmSync(directory, { recursive: true }));

function load(content, options = {}) {
  writeFileSync(file, content);
  return loadConfig(file, { env: {}, ...options });
}

const SAMPLE = `listen: 127.0.0.1:4200
store: sqlite:data/tasks.db
protocols: [1.0]
auth:
  issuers:
    - issuer: https://login.example.com
      audience: 0012345678901234567890
      jwks: keys/login.json
limits:
  parts: 10
card:
  securityRequirements: false
`;

describe("loadConfig", () => {
  it("resolves paths from the file, and keeps the spelling of what looks like a number", async () => {
    const config = await load(SAMPLE);
    expect(config).toMatchObject({ store: { path: join(directory, "data/tasks.db") }, protocols: ["1.0"] });
    expect(JSON.stringify(config.auth)).toContain('"0012345678901234567890"');
    expect(parseConfig(config)).toEqual(config);
  });

  it.each([
    ["a byte order mark and CRLF", `\uFEFF${SAMPLE.replaceAll("\n", "\r\n")}`],
    ["lone CRs after a comment", `# Orders\n${SAMPLE}`.replaceAll("\n", "\r")],
    ["quoted values", SAMPLE.replace(/: (10|false)$/gm, ': "$1"')],
    ["a section whose keys are commented out", `${SAMPLE}deadlines:\n  # drain: 1s\n`],
  ])("reads a file with %s like a clean one", async (_name, content) => {
    expect(await load(content)).toEqual(await load(SAMPLE));
  });

  it("gives the defaults for an empty file", async () => {
    const defaults = parseConfig({ policy: { watch: "legate.yaml" } }, { directory });
    expect(await load("---\n# nothing yet\n")).toEqual(defaults);
  });

  it("fills in variables once, and never reads them as YAML", async () => {
    const content = `listen: "[::1]:\${PORT}"
limits:
  depth: \${DEPTH:-8}
approvals:
  clients:
    - \${CLIENT}
    - $\${PORT}`;
    const client = `a: b # \${PORT} $&`;
    const config = await load(content, { env: { PORT: "81", CLIENT: client } });
    expect(config).toMatchObject({ listen: { port: 81 }, limits: { depth: 8 } });
    expect(parseConfig(config).approvals.clients).toEqual([client, `\${PORT}`]);
  });

  it.each([
    ["limits:\n  depth: 8\n  prats: 1", "3: limits.prats: unknown key"],
    ["\uFEFF\r\ndeadlines:\r\n  drain: soon\r\n", "3: deadlines.drain: must be milliseconds"],
    ["egress:\n  allow:\n    - https://a.example\n    - b.example", "4: egress.allow[1]: must be an http"],
    ["\ntls:\n  cert: a.pem", "2: tls.key: is required"],
    ["\nlisten: 0.0.0.0:80", "2: listen: 0.0.0.0:80 is beyond loopback"],
    [`\nstore: \${DATABASE_URL}`, "2: store: the environment variable DATABASE_URL is not set"],
    [`store: \${A B}`, "1: store: write a variable as"],
    ["listen: 1\nlisten: 2", "2: not valid YAML: Map keys must be unique"],
    ["limits:\n\tdepth: 1", "2: not valid YAML: Tabs"],
    ["\nlimits: *shared", "2: not valid YAML: *shared"],
    ["\nenvironment: “production”", "2: not valid YAML: write straight quotes"],
    ["\nstore: sqlite:a.db\u00a0", "2: not valid YAML: a no-break space"],
    ["limits:\n\u00a0 depth: 1", "2: not valid YAML: a no-break space"],
    ["\nlisten:\u00a01\nlog: {}", "2: not valid YAML: a no-break space"],
    ["listen: 1\n---\nlisten: 2", "2: not valid YAML: a second document"],
    ["- listen: 1", "1: must be a mapping"],
    ["__proto__:\n  listen: 1", "1: __proto__: unknown key"],
  ])("names the file, line and key of the mistake in %j", async (content, message) => {
    await expect(load(content)).rejects.toThrow(`${file}:${message}`);
  });

  it("says to quote a variable inside brackets", async () => {
    await expect(load(`trustedProxies: [\${PROXY}]`)).rejects.toThrow("put quotes around a variable");
  });

  it("reports every problem at once", async () => {
    await expect(load("lisen: 1\nlog:\n  level: loud")).rejects.toMatchObject({ problems: { length: 2 } });
  });

  it("refuses a file that is missing or not UTF-8", async () => {
    await expect(loadConfig(join(directory, "none.yaml"))).rejects.toThrow("none.yaml: cannot be read");
    await expect(load(Buffer.from(`\uFEFF${SAMPLE}`, "utf16le"))).rejects.toThrow("line 1 is not UTF-8");
    await expect(load(Buffer.from("listen: 1\n# café", "latin1"))).rejects.toThrow("line 2 is not UTF-8");
  });

  it("checks an override in place of the file's value, and does not blame the file for it", async () => {
    expect((await load("listen: 0.0.0.0:80", { overrides: { listen: 81 } })).listen.port).toBe(81);
    await expect(load("listen: 81", { overrides: { listen: "0.0.0.0:80" } })).rejects.toThrow(/^listen: /);
  });
});
