import type { Migration } from "./dialect.js";

export const oversight: Migration = () => "SELECT 1";
