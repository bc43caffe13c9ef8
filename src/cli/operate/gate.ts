/** `legate gate`: manages blocks, revocations and switched-off skills, directly in the store. */
import { z } from "zod";
import { targetSchema, tenantName } from "../../config/operator-input.js";
import { addControl, type ControlTarget, EVERY_TENANT, liftControl, listControls } from "../../store/controls.js";
import { readMonitorReport } from "../../store/monitor-counts.js";
import { withVault } from "../deployment.js";
import { UsageError } from "../errors.js";
import { type CommonFlags, parseFlags } from "../options.js";
import { printList, printRecord, report } from "../output/print.js";

const parseTenant = (options: CommonFlags) => parseFlags(z.object({ tenant: tenantName.optional() }), options).tenant;

export const stop = (target: ControlTarget, options: CommonFlags) =>
  withVault(options, async (vault) =>
    printRecord(
      options,
      await addControl(vault, parseTenant(options) ?? EVERY_TENANT, parseFlags(targetSchema, target)),
    ),
  );

export const list = (options: CommonFlags) =>
  withVault(options, async ({ database }) =>
    printList(options, await listControls(database, parseTenant(options)), {
      row: ({ id, tenant, kind, since, ...target }) => ({ id, tenant, kind, since, target }),
      none: "No control is in force.",
    }),
  );

export const lift = (id: string, options: CommonFlags) =>
  withVault(options, async (vault) => {
    if (!(await liftControl(vault, id))) throw new UsageError("No control has that id. See legate gate list");
    await report(options, { lifted: id }, `Lifted the control ${id}.`);
  });

export const monitored = (options: CommonFlags) =>
  withVault(options, async ({ database }) =>
    printList(options, await readMonitorReport(database, parseTenant(options)), {
      row: ({ first: _, ...finding }) => finding,
      none: "Monitor mode has recorded nothing.",
    }),
  );
