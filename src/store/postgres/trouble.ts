import { Outage, type Trouble } from "../outage.js";
import { stateOf } from "./connection.js";

/** By SQLSTATE. The first that matches counts. */
const STATES: [RegExp, Trouble][] = [
  [/^53100/, "full"],
  [/^25006/, "readOnly"],
  [/^XX00[12]/, "damaged"],
  [/^(40|55|57014)/, "busy"],
  [/^(53200|58|XX)/, "failing"],
  [/^(08|25P03|28|3D|53|57)/, "unreachable"],
];

/** What is wrong with the connection or the server. Gives nothing for the fault of one statement. */
export function troubleOf(error: unknown): Trouble | undefined {
  const state = stateOf(error);
  return state === undefined ? "unreachable" : STATES.find(([states]) => states.test(state))?.[1];
}

export const outageOf = (error: unknown): Outage => new Outage(troubleOf(error) ?? "unreachable", error);

/** The error that a caller of the store gets. */
export const explained = (error: unknown): unknown => (troubleOf(error) ? outageOf(error) : error);
