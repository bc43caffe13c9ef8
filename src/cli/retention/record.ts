/** Prints and reads the signed list of erasures, which is used to erase the same data again after a restore. */
import { readFile } from "node:fs/promises";
import type { Secret } from "../../keys/secret.js";
import { type Erasure, listErasures, signErasure } from "../../store/erasures.js";
import { withDeployment } from "../deployment.js";
import { UsageError } from "../errors.js";
import type { CommonFlags } from "../options.js";
import { printJsonLines } from "../output/print.js";

export const list = (options: CommonFlags) =>
  withDeployment(options, async ({ database, secret }) =>
    printJsonLines((await listErasures(database)).map((erasure) => signErasure(secret, erasure))),
  );

export async function readRecord(file: string, secret: Secret): Promise<Erasure[]> {
  const lines = (await readFile(file, "utf8")).split("\n").map((line) => line.trim());
  return lines.flatMap((line, index) => {
    const erasure = line && parseSignedLine(line, secret);
    if (erasure !== undefined) return erasure || [];
    throw new UsageError(
      `${file}:${index + 1} is not a line that legate erasures printed, in UTF-8, under this deployment's secret`,
    );
  });
}

function parseSignedLine(line: string, secret: Secret): Erasure | undefined {
  try {
    const { mac, ...erasure } = JSON.parse(line);
    return signErasure(secret, erasure).mac === mac ? erasure : undefined;
  } catch {
    return undefined;
  }
}
