import { once } from "node:events";
import { createServer } from "node:https";
import { connect } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { dialTls } from "../../src/egress/address-check.js";
import { createEgress, isLoopback } from "../../src/egress/index.js";
import { createAuthority } from "../support/authority.js";
import { loopback } from "../support/loopback.js";

// Addresses here are only data: the resolver and the dialer are fakes.
function guarded(answers = () => [], { dial = async () => Promise.reject(new Error("No network")), allow = [] } = {}) {
  const fakes = { resolve: vi.fn(async () => answers()), dial: vi.fn(dial) };
  const egress = createEgress({ ...fakes, allow });
  onTestFinished(() => egress.close());
  return { egress, ...fakes };
}

const NOT_PUBLIC = {
  loopback: ["127.0.0.1", "127.255.0.9", "::1"],
  unspecified: ["0.0.0.0", "0.1.2.3", "::"],
  private: ["10.0.0.1", "172.16.0.1", "172.31.255.255", "192.168.1.1", "fc00::1", "fd00:ec2::254", "fec0::1"],
  "link-local": ["169.254.169.254", "fe80::1"],
  "carrier NAT": ["100.64.0.1", "100.100.100.200"],
  reserved: ["192.0.0.192", "192.0.2.1", "198.18.0.1", "240.0.0.1", "168.63.129.16", "2001:db8::1", "100::1"],
  multicast: ["224.0.0.1", "255.255.255.255", "ff02::1"],
  mapped: ["::ffff:127.0.0.1", "::ffff:a00:1", "::ffff:169.254.169.254", "::127.0.0.1", "::a00:1"],
  translated: [
    "64:ff9b::7f00:1",
    "64:ff9b::10.0.0.1",
    "64:ff9b:1::a00:1",
    "::ffff:0:a00:1",
    "2002:7f00:1::",
    "2001::a00:1",
  ],
};
const PUBLIC = [
  "93.184.215.14",
  "172.32.0.1",
  "100.128.0.1",
  "2606:4700::1111",
  "::ffff:5db8:d70e",
  "64:ff9b::5db8:d70e",
];
const literal = (address) => `https://${address.includes(":") ? `[${address}]` : address}/hook`;

async function expectRefused({ egress, dial }, url) {
  for (const use of [egress.check, egress.request, egress.fetch]) {
    await expect(use(url), url).rejects.toMatchObject({ code: "REFUSED" });
  }
  expect(dial).not.toHaveBeenCalled();
}

test.each(Object.entries(NOT_PUBLIC))("%s addresses are refused, written out or resolved", async (_kind, addresses) => {
  for (const address of addresses) {
    await expectRefused(guarded(), literal(address));
    await expectRefused(
      guarded(() => [address]),
      "https://hook.test/",
    );
  }
});

test.each([
  "2130706433",
  "0x7f000001",
  "0177.0.0.1",
  "127.1",
  "0",
  "0xa.1",
  "127.0.0.1.",
  "①②⑦.0.0.1",
  "%31%30.0.0.1",
  "LOCALHOST",
  "a.localhost.",
])("the spelling %s is refused without asking DNS", async (host) => {
  const guard = guarded(() => [PUBLIC[0]]);
  await expectRefused(guard, `https://${host}/`);
  expect(guard.resolve).not.toHaveBeenCalled();
});

test.each(["http://hook.test/", "ftp://hook.test/", "file:///hook", "hook.test", "https://user:secret@hook.test/"])(
  "%s is refused",
  (url) =>
    expectRefused(
      guarded(() => [PUBLIC[0]]),
      url,
    ),
);

test.each(PUBLIC)("%s is public", async (address) => {
  expect(await guarded().egress.check(literal(address))).toBeInstanceOf(URL);
  expect(await guarded(() => [address]).egress.check("https://hook.test/")).toBeInstanceOf(URL);
});

test("one private address among public ones refuses the name", () =>
  expectRefused(
    guarded(() => [PUBLIC[0], "10.0.0.1", PUBLIC[3]]),
    "https://hook.test/",
  ));

test("a name that is rebound after it was registered is refused when dialled", async () => {
  const answers = [[PUBLIC[0]], ["127.0.0.1"]];
  const { egress, dial } = guarded(() => answers.shift());
  await egress.check("https://hook.test/");
  await expect(egress.request("https://hook.test/")).rejects.toMatchObject({ code: "REFUSED" });
  expect(dial).not.toHaveBeenCalled();
});

test("a missing name and an internal one get the same message", async () => {
  const [missing, internal] = await Promise.all(
    [[], ["10.0.0.1"]].map((answer) =>
      guarded(() => answer)
        .egress.check("https://db.test/")
        .catch((error) => error),
    ),
  );
  expect([missing.code, internal.code]).toEqual(["UNREACHABLE", "REFUSED"]);
  expect(missing.message).toBe(internal.message);
});

test("the dialer is given the very addresses that were checked", async () => {
  const server = await loopback((request, response) => response.end(request.headers.host));
  const { egress, dial, resolve } = guarded(() => [PUBLIC[0]], {
    async dial() {
      const socket = connect(server.port, "127.0.0.1");
      await once(socket, "connect");
      return socket;
    },
  });
  expect(String((await egress.request("https://hook.test:8443/")).body)).toBe("hook.test:8443");
  expect(dial.mock.calls).toEqual([[{ hostname: "hook.test", port: 8443, addresses: [PUBLIC[0]] }]]);
  expect(resolve).toHaveBeenCalledOnce();
});

test("the real dialer connects to the given address, names the host, and refuses an untrusted certificate", async () => {
  const identity = await (await createAuthority()).issue({ type: "dns", value: "localhost" });
  const SNICallback = vi.fn((_name, done) => done(null));
  const { port } = await loopback(createServer({ ...identity, SNICallback }));
  await expect(dialTls({ hostname: "localhost", port, addresses: ["127.0.0.1"] })).rejects.toThrow(/unable to verify/);
  expect(SNICallback.mock.calls[0][0]).toBe("localhost");
});

test("a listed origin passes, and its neighbours do not", async () => {
  const [listed, neighbour] = [
    await loopback((_, response) => response.end("ok")),
    await loopback((_, response) => response.end()),
  ];
  const guard = guarded(undefined, { allow: [listed.url] });
  expect((await guard.egress.request(`${listed.url}/hook`)).status).toBe(200);
  expect([listed.url, neighbour.url, "junk"].map(guard.egress.isListed)).toEqual([true, false, false]);
  await expectRefused(guard, neighbour.url);
});

test("a configured origin reaches only itself, and opens nothing to callers", async () => {
  const [peer, neighbour] = [
    await loopback((_, response) => response.end("ok")),
    await loopback((_, response) => response.end()),
  ];
  const guard = guarded();
  const outbound = guard.egress.configured(`${peer.url}/a`);
  expect((await outbound.request(`${peer.url}/b`)).status).toBe(200);
  await expect(outbound.fetch(neighbour.url)).rejects.toMatchObject({ code: "REFUSED" });
  await expectRefused(guard, peer.url);
});

test("plain HTTP beyond loopback must be marked", () => {
  const { egress } = guarded();
  expect(() => egress.configured("http://peer.test")).toThrow(/plaintext: true/);
  expect(() => egress.configured("http://peer.test", { plaintext: true })).not.toThrow();
});

test("loopback is known by name and address", () => {
  expect(["localhost", "127.0.0.2", "::1", "[::1]", "::ffff:127.0.0.1"].filter((host) => !isLoopback(host))).toEqual(
    [],
  );
  expect(["0.0.0.0", "::", "", "127.0.0.1.example.com", "localhost.example.com"].filter(isLoopback)).toEqual([]);
});
