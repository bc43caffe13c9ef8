/** Adds, lists and lifts controls, for both the API and the command line. */
import { A2AError } from "../../protocol/errors.js";
import type { Principal } from "../../store/audit-record.js";
import { addControl, type Control, type ControlTarget, liftControl, listControls } from "../../store/controls.js";
import type { StatedEffect } from "../stated-effect.js";
import { type ControlScope, type KnownCredential, listKnownCredentials } from "./known.js";
import { type PlanOptions, planControl } from "./plan.js";

export interface AddOptions extends PlanOptions {
  /** Says what the control would do, and stores nothing. */
  dryRun?: boolean | undefined;
  /** Adds a control that is probably a mistake. */
  force?: boolean | undefined;
}

export async function checkAndAddControl(
  options: AddOptions,
  written: ControlTarget,
): Promise<(Control | ControlTarget) & StatedEffect> {
  const { vault, tenant, by, dryRun, force } = options;
  const { target, holder, mistake, effect, warnings } = await planControl(options, written);
  if (mistake && !force) throw new A2AError("CONFLICT", `${mistake}. To add the control anyway, set force: true`);
  const control = dryRun ? target : await addControl(vault, tenant, target, { by, holder });
  return { ...control, effect, warnings: mistake ? [`${mistake}.`, ...warnings] : warnings };
}

/** A revocation comes with its credential's holder and key, where the store or the configuration has them. */
export type DescribedControl = Control & Partial<Omit<KnownCredential, "id">>;

export async function describeControls(scope: ControlScope, controls: Control[]): Promise<DescribedControl[]> {
  if (!controls.some(({ kind }) => kind === "credential")) return controls;
  const known = new Map((await listKnownCredentials(scope)).map(({ id, ...facts }) => [id, facts]));
  return controls.map((control) => ({
    ...control,
    ...(control.kind === "credential" && known.get(control.credential)),
  }));
}

/** Returns false if there is no such control. With `by`, only a control of that operator's tenant can be lifted. */
export async function findAndLiftControl(
  { by, ...deployment }: Omit<ControlScope, "tenant"> & { by?: Principal },
  id: string,
): Promise<boolean> {
  const controls = await listControls(deployment.vault.database, by?.caller.tenant);
  const control = controls.find((one) => one.id === id && (!by || one.tenant === by.caller.tenant));
  if (!control) return false;
  const [described] = await describeControls({ ...deployment, tenant: control.tenant }, [control]);
  return liftControl(deployment.vault, control, { by, holder: described?.holder });
}
