import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon, type IconName } from "./icon.js";
import { Problem } from "./page.js";

export interface ActionProps {
  label: string;
  /** Shown on the button in place of the label. */
  icon?: IconName;
  kind?: "primary" | "danger";
  /** The dialog's question. */
  title: string;
  /** Given the dialog's fields by name. If it throws, the dialog stays open and says why. */
  run(fields: Record<string, string>): Promise<unknown>;
  done?(): void;
  children?: ComponentChildren;
}

/** A button that asks before it changes anything. */
export function Action(props: ActionProps) {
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

function Dialog({ label, kind, title, run, done, children, closed }: ActionProps & { closed(): void }) {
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
      await run(fields as Record<string, string>);
      dialog.current?.close();
      done?.();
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
