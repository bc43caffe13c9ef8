/** `legate gate`: manages blocks, revocations and switched-off skills, directly in the store. */
import { z } from "zod";
import { targetSchema, tenantName } from "../../config/targets.js";
import { addControl, EVERY_TENANT, liftControl, listControls, type Target } from "../../store/controls.js";
import { monitorReport } from "../../store/monitored.js";
import { withVault } from "../deployment.js";
import { UsageError } from "../errors.js";
import { checked, type Options } from "../options.js";
import { printList, printRecord, report } from "../output/print.js";

const tenantIn = (options: Options) => checked(z.object({ tenant: tenantName.optional() }), options).tenant;

export const stop = (target: Target, options: Options) =>
  withVault(options, async (vault) =>
    printRecord(options, await addControl(vault, tenantIn(options) ?? EVERY_TENANT, checked(targetSchema, target))),
  );

export const list = (options: Options) =>
  withVault(options, async ({ database }) =>
    printList(options, await listControls(database, tenantIn(options)), {
      row: ({ id, tenant, kind, since, ...target }) => ({ id, tenant, kind, since, target }),
      none: "No control is in force.",
    }),
  );

export const lift = (id: string, options: Options) =>
  withVault(options, async (vault) => {
    if (!(await liftControl(vault, id))) throw new UsageError("No control has that id. See legate gate list");
    await report(options, { lifted: id }, `Lifted the control ${id}.`);
  });

export const monitored = (options: Options) =>
  withVault(options, async ({ database }) =>
    printList(options, await monitorReport(database, tenantIn(options)), {
      row: ({ first: _, ...finding }) => finding,
      none: "Monitor mode has recorded nothing.",
    }),
  );
