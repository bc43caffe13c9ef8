import type { Migration } from "./dialect.js";

export const files: Migration = ({ name, text, integer }) => `
  -- Every blob has a row here from before its first byte is written until after its last is removed.
  CREATE TABLE files (
    id ${text} PRIMARY KEY,
    task_id ${text} NOT NULL,
    slot ${text} NOT NULL,
    state ${text} NOT NULL,
    size ${integer} NOT NULL,
    held_until ${integer} NOT NULL,
    labels ${text} NOT NULL
  );
  CREATE INDEX files_by_task ON files (task_id, slot);
  CREATE INDEX files_loose ON files (id) WHERE state <> 'kept';
  ${name === "postgres" ? POSTGRES_BLOBS : ""}
`;

// Sealed bytes do not compress, so PostgreSQL is told not to try.
const POSTGRES_BLOBS = `
  CREATE TABLE blob_pieces (
    blob TEXT COLLATE "C" NOT NULL,
    number INTEGER NOT NULL,
    bytes BYTEA NOT NULL,
    PRIMARY KEY (blob, number)
  );
  ALTER TABLE blob_pieces ALTER bytes SET STORAGE EXTERNAL;
`;
