/** Buttons that ask before they change anything. */
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { StatedEffect } from "#built/admin/stated-effect.js";
import { ACTIONS, type ActionName } from "../../../src/admin/actions.js";
import { api } from "../api.js";
import { DialogContext, type DialogProps, type Fields, type OpenDialog } from "./dialog.js";
import { Icon, type IconName } from "./icon.js";
import { Text } from "./text.js";

export interface ConfirmProps<Answer> extends DialogProps<Answer> {
  /** Shown on the button in place of the label. */
  icon?: IconName;
  /** Identifies what the user is agreeing to. If it changes, an open dialog says so and cannot be confirmed. */
  version?: string | number | undefined;
}

interface ActionProps<Answer> extends Omit<ConfirmProps<Answer>, "label" | "run"> {
  name: ActionName;
  /** The task, key or other object to act on. */
  id?: string;
  /** Replaces the label in `ACTIONS`. */
  label?: string | undefined;
  /** Builds the request's body from the dialog's fields. */
  body?(fields: Fields): object;
  /** Shows the server's dry run of the action before it can be confirmed. */
  dryRun?: boolean;
}

/** The button for one of the operator actions. */
export function Action<Answer>({
  name,
  id,
  label = ACTIONS[name].label,
  body,
  version,
  dryRun,
  ...dialog
}: ActionProps<Answer>) {
  const run = (fields: Fields) => api.perform<Answer>(name, id, body?.(fields));
  async function preview(fields: Fields) {
    return <Effect {...(await api.perform<StatedEffect>(name, id, { ...body?.(fields), dryRun: true }))} />;
  }
  // A refresh can reuse this component for another object, and an open dialog must not follow it there.
  return (
    <Confirm
      preview={dryRun ? preview : undefined}
      {...dialog}
      label={label}
      version={JSON.stringify([name, id, version])}
      run={run}
    />
  );
}

export const Effect = ({ effect, warnings }: StatedEffect) => (
  <>
    <p>
      <Text>{effect}</Text>
    </p>
    {warnings.map((warning) => (
      <p key={warning} class="notice warn">
        <Text>{warning}</Text>
      </p>
    ))}
  </>
);

/** A button that opens a dialog. The dialog follows these props until the button is removed or `version` changes. */
export function Confirm<Answer>(props: ConfirmProps<Answer>) {
  const { label, icon, kind, version } = props;
  const setDialog = useContext(DialogContext);
  const opened = useRef<object>(undefined);
  function update(changes: Partial<OpenDialog>) {
    if (opened.current)
      setDialog((open) => (open && open.id === opened.current && !open.outdated ? { ...open, ...changes } : open));
  }
  useLayoutEffect(() => () => update({ outdated: true }), [version]);
  useLayoutEffect(() => update({ props }));
  function open() {
    const id = {};
    opened.current = id;
    setDialog(() => ({ id, props }));
  }
  return (
    <button type="button" class={icon ? "icon" : kind} aria-label={label} title={icon && label} onClick={open}>
      {icon ? <Icon name={icon} /> : label}
    </button>
  );
}
