/** Classifies PostgreSQL errors as outages or as errors of a single statement. */
import { Outage, type Trouble } from "../outage.js";
import { stateOf } from "./connection.js";

/** Patterns for SQLSTATEs. The first match wins. */
const STATES: [RegExp, Trouble][] = [
  [/^53100/, "full"],
  [/^25006/, "readOnly"],
  [/^XX00[12]/, "damaged"],
  [/^(40|55|57014)/, "busy"],
  [/^(53200|58|XX)/, "failing"],
  [/^(08|25P03|28|3D|53|57)/, "unreachable"],
];

/** Returns the kind of outage that an error indicates, or undefined if only one statement failed. */
export function troubleOf(error: unknown): Trouble | undefined {
  const state = stateOf(error);
  return state === undefined ? "unreachable" : STATES.find(([states]) => states.test(state))?.[1];
}

export const outageOf = (error: unknown): Outage => new Outage(troubleOf(error) ?? "unreachable", error);

/** Wraps an error in an `Outage` if it indicates one. */
export const explained = (error: unknown): unknown => (troubleOf(error) ? outageOf(error) : error);
