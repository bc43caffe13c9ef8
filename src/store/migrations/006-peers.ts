import type { Migration } from "./dialect.js";

export const peers: Migration = ({ text, integer, compact }) => `
  -- The record is sealed to the name, so a row cannot be pointed at another address or key.
  CREATE TABLE peers (name ${text} PRIMARY KEY, version ${integer} NOT NULL, sealed ${text} NOT NULL);

  -- Recent calls. Each process counts in rows of its own, so none waits for another.
  CREATE TABLE peer_counts (
    peer ${text} NOT NULL,
    period ${integer} NOT NULL,
    writer ${text} NOT NULL,
    calls ${integer} NOT NULL,
    failures ${integer} NOT NULL,
    violations ${integer} NOT NULL,
    PRIMARY KEY (peer, period, writer)
  ) ${compact};
`;
