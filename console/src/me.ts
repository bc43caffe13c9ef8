import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Me } from "#built/admin/me.js";

export const MeContext = createContext<Me | undefined>(undefined);

export const useMe = (): Me => useContext(MeContext) as Me;

/** Whether the user has any of Legate's scopes by these names. It only decides what is offered: the server decides the rest. */
export const may = ({ caller }: Me, ...names: string[]): boolean =>
  names.some((name) => caller.scopes.includes(`legate.${name}`));

export const useAdmin = (): boolean => may(useMe(), "admin");
