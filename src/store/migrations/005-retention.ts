import type { Migration } from "./dialect.js";

export const retention: Migration = () => "SELECT 1";
