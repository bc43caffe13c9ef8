/** Serves the console's static files. They hold no data, so they need no credential. */
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { type Route, RouteResponse } from "../../bindings/routes.js";
import { A2AError } from "../../protocol/errors.js";
import { findPackageFile } from "../../store/package-file.js";
import type { ConsoleOptions } from "./options.js";
import { checkHost } from "./rebinding.js";

/** Resolved from the package's root, because the build moves this code to another folder. */
const readBuilt = async (path: string) =>
  readFile(join(findPackageFile("legate/package.json"), "../dist/console", path));

const MEDIA_TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // Trusted Types stop any string from becoming markup or script, even if the app has a bug.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

const HEADERS = {
  "content-security-policy": CONTENT_SECURITY_POLICY,
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
};

const noSuchFile = () => new A2AError("NOT_FOUND", "The console has no such file. In a checkout, run npm run build");

async function serveFile(path: string, caching: string): Promise<RouteResponse> {
  const type = MEDIA_TYPES[extname(path)];
  const body = type && (await readBuilt(path).catch(() => undefined));
  if (!body) throw noSuchFile();
  return new RouteResponse({ headers: { ...HEADERS, "content-type": type, "cache-control": caching }, body });
}

export function consoleFileRoutes(options: ConsoleOptions): Route[] {
  const route = (path: string, answer: (name: string) => RouteResponse | Promise<RouteResponse>): Route => ({
    method: "GET",
    path,
    public: true,
    handle({ incoming, params }) {
      checkHost(options, incoming);
      return answer(params.name ?? "");
    },
  });
  return [
    // The app uses relative URLs so that it works under any path, and those need the slash after `console`. Next.js
    // redirects a path that ends in a slash to one that does not, so a redirect to `console/` would loop there.
    route("/console", () => new RouteResponse({ status: 308, headers: { location: "console/index.html" } })),
    ...["/console/", "/console/index.html"].map((path) => route(path, () => serveFile("index.html", "no-cache"))),
    route("/console/assets/:name", (name) => {
      if (!/^[\w-]+\.\w+$/.test(name)) throw noSuchFile();
      return serveFile(`assets/${name}`, "public, max-age=31536000, immutable");
    }),
  ];
}
