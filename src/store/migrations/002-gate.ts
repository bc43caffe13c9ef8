import type { Migration } from "./dialect.js";

export const gate: Migration = () => "SELECT 1";
