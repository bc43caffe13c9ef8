import type { Migration } from "./dialect.js";

export const peers: Migration = () => "SELECT 1";
