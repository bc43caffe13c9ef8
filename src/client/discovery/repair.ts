/** The rules that CARD_FIELDS is built from. Each returns the value to use, or undefined to drop the field. */
import type { Slip } from "../../protocol/descriptive.js";
import { isObject } from "../../protocol/values.js";
import { quote } from "../errors.js";

export type Fields = Record<string, unknown>;

/** A value's path in the card, such as `skills[0].tags`, and the callback that problems are reported to. */
export interface FieldContext {
  field: string;
  onSlip: ((slip: Slip) => void) | undefined;
}

export type RepairRule = ((value: unknown, context: FieldContext) => unknown) & {
  fallback?: (owner: Fields) => unknown;
};

/** Names every field of a type, so that a new field does not compile until it has a rule. */
type Table<Type> = Record<keyof Type, RepairRule>;

export function report({ field, onSlip }: FieldContext, problem: string): undefined {
  onSlip?.({ field, problem });
  return undefined;
}

export function inside({ field, onSlip }: FieldContext, key: string | number): FieldContext {
  if (typeof key === "number") return { field: `${field}[${key}]`, onSlip };
  if (!/^\w{1,64}$/.test(key)) return { field: `${field}[${quote(key)}]`, onSlip };
  return { field: field ? `${field}.${key}` : key, onSlip };
}

/** ProtoJSON allows a field's name in snake case too. */
export const getField = (owner: Fields, name: string) =>
  owner[name] ?? owner[name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)];

export const strict: RepairRule = (value) => value;

export const text: RepairRule = (value, context) => {
  if (typeof value === "string") return value;
  report(context, "must be a string");
  return typeof value === "number" ? String(value) : undefined;
};

export const flag: RepairRule = (value, context) => {
  if (typeof value === "boolean") return value;
  report(context, "must be true or false");
  return value === "true" || value === "false" ? value === "true" : undefined;
};

export const anyObject: RepairRule = (value, context) =>
  isObject(value) ? value : report(context, "must be an object");

/** Drops a value that is not a list, and removes the items that `item` drops. */
export const optionalList =
  (item: RepairRule): RepairRule =>
  (value, context) =>
    Array.isArray(value)
      ? value.map((one, index) => item(one, inside(context, index))).filter((one) => one !== undefined)
      : report(context, "must be a list");

export const texts: RepairRule = (value, context) =>
  optionalList(text)(value, context) ?? (typeof value === "string" && value ? [value] : undefined);

/** OAuth scopes, each with its description. Some cards list only their names. */
export const scopes: RepairRule = (value, context) => {
  if (isObject(value)) return mapOf((description, at) => text(description, at) ?? "")(value, context);
  report(context, "must be an object");
  const names = Array.isArray(value) ? value.filter((name) => typeof name === "string") : [];
  return Object.fromEntries(names.map((name) => [name, ""]));
};

/** Uses `fallback` if the field is missing, empty or dropped. */
export const required = (rule: RepairRule, fallback: (owner: Fields) => unknown): RepairRule =>
  Object.assign((value: unknown, context: FieldContext) => rule(value, context), { fallback });

/** PHP writes an empty map as an empty list. */
export const isEmptyList = (value: unknown): boolean => Array.isArray(value) && value.length === 0;

function emptyListAsMap(value: unknown, context: FieldContext): unknown {
  if (!isEmptyList(value)) return value;
  report(context, "must be an object");
  return {};
}

// The next three rules may contain strict fields, so they leave a value of the wrong type for readCard to reject.
export const listOf =
  (item: RepairRule): RepairRule =>
  (value, context) =>
    Array.isArray(value) ? value.map((one, index) => item(one, inside(context, index))) : value;

export const mapOf =
  (entry: RepairRule): RepairRule =>
  (written, context) => {
    const value = emptyListAsMap(written, context);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, entry(one, inside(context, key))]));
  };

export const object =
  <Type>(table: Table<Type>): RepairRule =>
  (written, context) => {
    const value = emptyListAsMap(written, context);
    if (!isObject(value)) return value;
    const repaired: Fields = {};
    for (const [name, rule] of Object.entries<RepairRule>(table)) {
      const [given, at] = [getField(value, name), inside(context, name)];
      if (rule.fallback && (given == null || given === "")) report(at, "is required");
      else if (given != null) repaired[name] = rule(given, at);
      repaired[name] ??= rule.fallback?.(value);
    }
    return repaired;
  };

/** Drops a value that is not an object, or that lacks one of the `needed` fields. */
export const optionalObject =
  <Type>(table: Table<Type>, needed: (keyof Type & string)[] = []): RepairRule =>
  (value, context) => {
    if (!isObject(value)) return report(context, "must be an object");
    const repaired = object(table)(value, context) as Fields;
    const missing = needed.filter((name) => !repaired[name]);
    for (const name of missing) if ((value[name] ?? "") === "") report(inside(context, name), "is required");
    return missing.length > 0 ? undefined : repaired;
  };
