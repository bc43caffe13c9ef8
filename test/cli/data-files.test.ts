import { join } from "node:path";
import { expect, it } from "vitest";
import { readJson } from "../../src/cli/options.js";
import { project } from "../support/command.js";

const read = (content) => readJson(join(project({ "order.json": content }), "order.json"));

it("reads JSON with a byte-order mark, CRLF and tabs, and a key that two objects share", async () => {
  const content = '\uFEFF{\r\n\t"line": { "id": 1 },\r\n\t"id": "7"\r\n}\r\n';
  expect(await read(content)).toEqual({ line: { id: 1 }, id: "7" });
});

it.each([
  ["a repeated key", '{"cents": 1,\n "cents": 2}', 'the key "cents" comes again at line 2'],
  ["an id that would be rounded", '{\n"id": 12345678901234567891}', "which needs quotes, at line 2"],
  ["curly quotes", "{\n“cents”: 1}", 'a quote that is not " at line 2'],
  ["a trailing comma", '{"cents": 1,\n}', "property name expected at line 2"],
  ["a comment", "{\n// none\n}", "invalid comment token at line 2"],
  ["nothing", "", "value expected at line 1"],
  ["UTF-16", Buffer.from("\uFEFF{}", "utf16le"), "line 1 is not UTF-8"],
])("refuses JSON with %s, and names the line", async (_name, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
