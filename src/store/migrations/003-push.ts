import type { Migration } from "./dialect.js";

export const push: Migration = () => "SELECT 1";
