import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Me } from "#built/admin/me.js";

export const MeContext = createContext<Me | undefined>(undefined);

export const useMe = (): Me => useContext(MeContext) as Me;

/** Whether the user has any of these `legate.` scopes. This only hides buttons and pages: the server checks access. */
export const may = ({ caller }: Me, ...names: string[]): boolean =>
  names.some((name) => caller.scopes.includes(`legate.${name}`));

export const useAdmin = (): boolean => may(useMe(), "admin");
