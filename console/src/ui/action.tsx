import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { ACTIONS, type ActionName } from "../../../src/admin/actions.js";
import { api } from "../api.js";
import { Icon, type IconName } from "./icon.js";
import { Problem } from "./page.js";

interface ConfirmProps<Answer> {
  label: string;
  /** Shown on the button in place of the label. */
  icon?: IconName;
  kind?: "primary" | "danger";
  /** The dialog's question. */
  title: string;
  /** Given the dialog's fields by name. If it throws, the dialog stays open and says why. */
  run(fields: Record<string, string>): Promise<Answer>;
  done?(answer: Answer): void;
  children?: ComponentChildren;
}

interface ActionProps<Answer> extends Omit<ConfirmProps<Answer>, "label" | "run"> {
  name: ActionName;
  /** The task, key or other object to act on. */
  id?: string;
  /** Replaces the label in `ACTIONS`. */
  label?: string | undefined;
  /** Builds the request's body from the dialog's fields. */
  body?(fields: Record<string, string>): object;
}

/** The button for one of the operator actions. */
export function Action<Answer>({ name, id, label = ACTIONS[name].label, body, ...dialog }: ActionProps<Answer>) {
  return <Confirm {...dialog} label={label} run={(fields) => api.perform<Answer>(name, id, body?.(fields))} />;
}

/** A button that asks before it changes anything. */
export function Confirm<Answer>(props: ConfirmProps<Answer>) {
  const [open, setOpen] = useState(false);
  const { label, icon, kind } = props;
  return (
    <>
      <button
        type="button"
        class={icon ? "icon" : kind}
        aria-label={label}
        title={icon && label}
        onClick={() => setOpen(true)}
      >
        {icon ? <Icon name={icon} /> : label}
      </button>
      {open && <Dialog {...props} closed={() => setOpen(false)} />}
    </>
  );
}

function Dialog<Answer>({
  label,
  kind,
  title,
  run,
  done,
  children,
  closed,
}: ConfirmProps<Answer> & { closed(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const [state, setState] = useState<{ busy?: true; error?: Error }>({});
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function submit(event: SubmitEvent) {
    event.preventDefault();
    if (state.busy) return;
    const fields = Object.fromEntries(new FormData(event.target as HTMLFormElement));
    setState({ busy: true });
    try {
      const answer = await run(fields as Record<string, string>);
      dialog.current?.close();
      done?.(answer);
    } catch (error) {
      setState({ error: error as Error });
    }
  }

  return (
    <dialog ref={dialog} onClose={closed} aria-labelledby={heading}>
      <form onSubmit={submit}>
        <h2 id={heading}>{title}</h2>
        {children}
        <Problem error={state.error} />
        <div class="actions">
          <button type="button" onClick={() => dialog.current?.close()}>
            Go back
          </button>
          <button type="submit" class={kind === "danger" ? "danger" : "primary"} aria-disabled={state.busy}>
            {label}
          </button>
        </div>
      </form>
    </dialog>
  );
}
