import type { StatedEffect } from "../../admin/stated-effect.js";
import type { CommonFlags } from "../options.js";
import { escapeText, paint } from "../output/text.js";

export interface DryRunFlags extends CommonFlags {
  dryRun?: boolean;
}

/** Prints on standard error, so that a person sees it even when the result is piped to a program. */
export function printStatedEffect({ effect, warnings }: StatedEffect, { json, dryRun }: DryRunFlags): void {
  if (json) return;
  const lines = [
    escapeText(effect),
    ...warnings.map((warning) => `${paint("yellow", "warning:", process.stderr)} ${escapeText(warning)}`),
    ...(dryRun ? ["This was a dry run. Nothing was changed."] : []),
  ];
  process.stderr.write(`${lines.join("\n")}\n`);
}
