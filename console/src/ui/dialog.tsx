/** The console's one dialog. It belongs to the shell, so it stays open when a refresh removes the row that opened it. */
import { type ComponentChildren, createContext } from "preact";
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useLoad } from "../load.js";
import { Problem } from "./page.js";
import { SubmitButton, useSubmit } from "./submit.js";

export type Fields = Record<string, string>;

export interface DialogProps<Answer> {
  /** The text of the button that confirms. */
  label: string;
  kind?: "primary" | "danger" | undefined;
  /** The dialog's question. */
  title: string;
  /** Adds a step before `run`, which shows what the fields' values would do. Editing a field starts it again. */
  preview?(fields: Fields): Promise<ComponentChildren>;
  /** Given the dialog's fields by name. If it throws, the dialog stays open and says why. */
  run(fields: Fields): Promise<Answer>;
  done?(answer: Answer): void;
  /** Shown after `run`, until the user closes the dialog. Without it, the dialog closes at once. */
  result?(answer: Answer, fields: Fields): ComponentChildren;
  /** Says what happened, when the dialog's subject changed or went away while it was open. */
  whatHappened?(): ComponentChildren | Promise<ComponentChildren>;
  children?: ComponentChildren;
}

export interface OpenDialog {
  /** Identifies one press of the button that opened it. */
  id: object;
  props: DialogProps<unknown>;
  /** Its subject has changed or gone, so it can no longer be confirmed. */
  outdated?: boolean;
}

type SetDialog = (update: (open: OpenDialog | undefined) => OpenDialog | undefined) => void;

export const DialogContext = createContext<SetDialog>(() => {});

export function DialogHost({ children }: { children: ComponentChildren }) {
  const [open, setOpen] = useState<OpenDialog>();
  useEffect(() => {
    const close = () => setOpen(undefined);
    addEventListener("hashchange", close);
    return () => removeEventListener("hashchange", close);
  }, []);
  return (
    <DialogContext.Provider value={setOpen}>
      {children}
      {open && (
        <Dialog key={open.id} {...open} closed={() => setOpen((now) => (now?.id === open.id ? undefined : now))} />
      )}
    </DialogContext.Provider>
  );
}

/** A new step ignores its buttons for this long, because the second tap of a double tap may land on one of them. */
const DOUBLE_TAP_MS = 500;

function useSettled(step: string): boolean {
  const [settled, setSettled] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setSettled(step), DOUBLE_TAP_MS);
    return () => clearTimeout(timer);
  }, [step]);
  return settled === step;
}

type Step = { name: "ask" | "preview" | "result"; content?: ComponentChildren };

function Dialog({ props, outdated, closed }: OpenDialog & { closed(): void }) {
  const { label, kind, title, preview, run, done, result, whatHappened, children } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const [step, setStep] = useState<Step>({ name: "ask" });
  const edits = useRef(0);
  const needsPreview = preview !== undefined && step.name === "ask";
  const settled = useSettled(step.name);
  useLayoutEffect(() => dialog.current?.showModal(), []);

  const { submit, busy, error } = useSubmit(async (form: HTMLFormElement) => {
    const fields = Object.fromEntries(new FormData(form)) as Fields;
    if (needsPreview) {
      const editsBefore = edits.current;
      const content = await preview(fields);
      if (edits.current === editsBefore) setStep({ name: "preview", content });
      return;
    }
    const answer = await run(fields);
    if (result) setStep({ name: "result", content: result(answer, fields) });
    else dialog.current?.close();
    done?.(answer);
  });
  function edited() {
    edits.current++;
    if (step.name === "preview") setStep({ name: "ask" });
  }
  const finished = step.name === "result";
  // The user's own action also changes the row, and that is not news.
  const overtaken = outdated && !busy && !finished;

  return (
    <dialog
      ref={dialog}
      onClose={closed}
      onCancel={(event) => busy && event.preventDefault()}
      aria-labelledby={heading}
    >
      <form
        onInput={edited}
        onSubmit={(event) => {
          event.preventDefault();
          if (!overtaken && !finished) void submit(event.currentTarget);
        }}
      >
        <h2 id={heading}>{title}</h2>
        {!finished && children}
        {step.content && (
          <div class="stack" role="status">
            {step.content}
          </div>
        )}
        {overtaken && <WhatHappened explain={whatHappened} />}
        <Problem error={error} />
        <div class="actions">
          <button
            type="button"
            aria-disabled={busy || !settled}
            onClick={() => settled && !busy && dialog.current?.close()}
          >
            {finished || overtaken ? "Close" : "Go back"}
          </button>
          {!finished && !overtaken && (
            <SubmitButton kind={needsPreview ? "primary" : kind} busy={busy || !settled}>
              {needsPreview ? "Continue" : label}
            </SubmitButton>
          )}
        </div>
      </form>
    </dialog>
  );
}

function WhatHappened({ explain }: { explain: DialogProps<unknown>["whatHappened"] }) {
  const { data } = useLoad(async () => explain?.(), { key: "" });
  return (
    <p class="notice warn" role="alert">
      <span>{data ?? "This changed while the dialog was open. Close it to see how things stand now."}</span>
    </p>
  );
}
