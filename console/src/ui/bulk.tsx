/** Selecting rows, and performing one action on all of them. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ActionName } from "../../../src/admin/actions.js";
import { api } from "../api.js";
import { number, plural, shortId } from "../format.js";
import { Confirm } from "./action.js";
import type { Fields } from "./dialog.js";
import { Text } from "./text.js";

export interface Selection {
  /** The selected rows that are still in the list. */
  ids: string[];
  set(ids: string[]): void;
}

/** `listed` holds the ids of the rows on the page. Pass the result to `Table` as `selection`. */
export function useSelection(listed: readonly string[]): Selection {
  const [selected, setSelected] = useState<ReadonlySet<string>>(new Set());
  return { ids: listed.filter((id) => selected.has(id)), set: (ids) => setSelected(new Set(ids)) };
}

interface BulkActionProps {
  name: ActionName;
  label: string;
  title: string;
  kind?: "primary" | "danger";
  /** The objects to act on. A function is called when the user confirms. */
  ids: readonly string[] | (() => Promise<string[]>);
  /** The words of the result, as in "Replayed 3 dead letters". */
  report: { verb: string; noun: string };
  body?(fields: Fields, id: string): object;
  done?(): void;
  children?: ComponentChildren;
}

interface BulkResult {
  total: number;
  failures: { id: string; message: string }[];
}

/** Performs an action on each object in turn, goes on after a failure, and then shows what worked and what did not. */
export function BulkAction({ name, ids, report, body, ...dialog }: BulkActionProps) {
  async function run(fields: Fields): Promise<BulkResult> {
    const all = typeof ids === "function" ? await ids() : ids;
    const failures: BulkResult["failures"] = [];
    for (const id of all)
      await api.perform(name, id, body?.(fields, id)).catch(({ message }: Error) => failures.push({ id, message }));
    return { total: all.length, failures };
  }
  const result = ({ total, failures }: BulkResult) => (
    <>
      <p class={failures.length > 0 ? "notice warn" : "notice good"}>
        {report.verb} {failures.length > 0 && `${number(total - failures.length)} of `}
        {plural(total, report.noun)}.
      </p>
      {failures.map(({ id, message }) => (
        <p key={id}>
          <code title={id}>{shortId(id)}</code> <Text>{message}</Text>
        </p>
      ))}
    </>
  );
  if (typeof ids !== "function" && ids.length === 0) return null;
  return <Confirm {...dialog} run={run} result={result} />;
}
