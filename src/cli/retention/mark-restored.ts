/** `legate mark-restored`: records that the store was restored from a backup. */
import { FORGOTTEN, recordRestore } from "../../store/restore/restores.js";
import { UNMARK_MIGRATED } from "../../store/sqlite/migrated.js";
import { withDeployment } from "../deployment.js";
import type { CommonFlags } from "../options.js";
import { report } from "../output/print.js";

export const run = (options: CommonFlags) =>
  withDeployment(options, async ({ commits }) => {
    await commits.commit([...recordRestore("declared"), UNMARK_MIGRATED].map((query) => ({ query })));
    await report(
      options,
      { restored: true, forgotten: FORGOTTEN },
      "The store now counts as restored. Unfinished tasks will pause before an effect that they might repeat.",
      "\nIt knows nothing of what happened after the copy was made:",
      ...Object.values(FORGOTTEN).map((text) => `- ${text}.`),
    );
  });
