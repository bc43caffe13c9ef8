/** `legate gate`: manages blocks, revocations and switched-off skills, directly in the store. */
import { z } from "zod";
import { checkAndAddControl, describeControls, findAndLiftControl } from "../../admin/controls/changes.js";
import type { ControlScope } from "../../admin/controls/known.js";
import { repairPastedCredentials } from "../../admin/controls/pasted-credential.js";
import { targetSchema, tenantName } from "../../config/operator-input.js";
import { openVault } from "../../keys/vault.js";
import { type ControlTarget, EVERY_TENANT, listControls } from "../../store/controls.js";
import { readMonitorReport } from "../../store/monitor-counts.js";
import { withDeployment, withVault } from "../deployment.js";
import { UsageError } from "../errors.js";
import { type CommonFlags, parseFlags } from "../options.js";
import { printList, printRecord, report } from "../output/print.js";
import { type DryRunFlags, printStatedEffect } from "./stated-effect.js";

const parseTenant = (options: CommonFlags) => parseFlags(z.object({ tenant: tenantName.optional() }), options).tenant;

const withControls = (options: CommonFlags, work: (scope: ControlScope) => Promise<void>) =>
  withDeployment(options, async (deployment) => {
    const { config } = deployment;
    const vault = await openVault(deployment, config.environment);
    await repairPastedCredentials({ vault, config });
    await work({ vault, config, tenant: parseTenant(options) ?? EVERY_TENANT });
  });

export const createControl = (target: ControlTarget, options: DryRunFlags & { force?: boolean }) =>
  withControls(options, async (scope) => {
    const { dryRun, force } = options;
    const result = await checkAndAddControl({ ...scope, dryRun, force }, parseFlags(targetSchema, target));
    const { effect: _effect, warnings: _warnings, ...control } = result;
    await printRecord(options, options.json ? result : control);
    printStatedEffect(result, options);
  });

export const list = (options: CommonFlags) =>
  withControls(options, async (scope) => {
    const controls = await listControls(scope.vault.database, parseTenant(options));
    await printList(options, await describeControls(scope, controls), {
      row: ({ id, tenant, kind, since, ...target }) => ({ id, tenant, kind, since, target }),
      none: "No control is in force.",
    });
  });

export const lift = (id: string, options: CommonFlags) =>
  withControls(options, async (scope) => {
    if (!(await findAndLiftControl(scope, id))) throw new UsageError("No control has that id. See legate gate list");
    await report(options, { lifted: id }, `Lifted the control ${id}.`);
  });

export const printMonitorReport = (options: CommonFlags) =>
  withVault(options, async ({ database }) =>
    printList(options, await readMonitorReport(database, parseTenant(options)), {
      row: ({ first: _, ...finding }) => finding,
      none: "Monitor mode has recorded nothing.",
    }),
  );
