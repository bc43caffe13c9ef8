/** Classifies PostgreSQL errors as outages or as errors of a single statement. */
import { Outage, type OutageKind } from "../outage.js";
import { sqlState } from "./connection.js";

/** Patterns for SQLSTATEs. The first match wins. */
const STATES: [RegExp, OutageKind][] = [
  [/^53100/, "full"],
  [/^25006/, "readOnly"],
  [/^XX00[12]/, "damaged"],
  [/^(40|55|57014)/, "busy"],
  [/^(53200|58|XX)/, "failing"],
  [/^(08|25P03|28|3D|53|57)/, "unreachable"],
];

/** Returns the kind of outage that an error indicates, or undefined if only one statement failed. */
export function classifyError(error: unknown): OutageKind | undefined {
  const state = sqlState(error);
  return state === undefined ? "unreachable" : STATES.find(([states]) => states.test(state))?.[1];
}

export const toOutage = (error: unknown): Outage => new Outage(classifyError(error) ?? "unreachable", error);

/** Wraps an error in an `Outage` if it indicates one. */
export const wrapIfOutage = (error: unknown): unknown => (classifyError(error) ? toOutage(error) : error);
