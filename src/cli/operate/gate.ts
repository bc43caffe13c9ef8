import { z } from "zod";
import { targetSchema, tenantName } from "../../server/config/targets.js";
import { RuleSource } from "../../server/rules.js";
import { addControl, EVERY_TENANT, liftControl, listControls, type Target } from "../../store/controls.js";
import { monitorReport } from "../../store/monitored.js";
import { findConfig } from "../config.js";
import { UsageError } from "../errors.js";
import { checked, type Options, print, withVault } from "./vault.js";

const tenantIn = (options: Options) => checked(z.object({ tenant: tenantName.optional() }), options).tenant;

export const stop = (target: Target, options: Options) =>
  withVault(options, async (vault) =>
    print([await addControl(vault, tenantIn(options) ?? EVERY_TENANT, checked(targetSchema, target))]),
  );

export const list = (options: Options) =>
  withVault(options, async ({ database }) => print(await listControls(database, tenantIn(options))));

export const lift = (id: string, options: Options) =>
  withVault(options, async (vault) => {
    if (!(await liftControl(vault, id))) throw new UsageError("No control has that id. See legate gate list");
  });

export const report = (options: Options) =>
  withVault(options, async ({ database }) => print(await monitorReport(database, tenantIn(options))));

export async function check(options: Options): Promise<void> {
  const { mode, rules } = await new RuleSource((await findConfig(options.config)).policy).load();
  console.log(`The policy is valid. Rules: ${rules.length}. Mode: ${mode}.`);
}
