import type { Migration } from "./dialect.js";

export const files: Migration = () => "SELECT 1";
