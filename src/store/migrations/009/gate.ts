import type { Migration } from "../dialect.js";

export const gate: Migration = ({ text, integer, compact }) => `
  -- Signatures and DPoP proofs that have been used.
  CREATE TABLE replays (key ${text} PRIMARY KEY, expires_at ${integer} NOT NULL) ${compact};

  -- The grant is encrypted with the key's hash and the environment as context, so a row cannot be forged or copied.
  CREATE TABLE api_keys (
    id ${text} PRIMARY KEY,
    hash ${text} NOT NULL UNIQUE,
    tenant ${text} NOT NULL,
    sealed ${text} NOT NULL,
    created_at ${integer} NOT NULL,
    retires_at ${integer},
    revoked_at ${integer}
  );
  CREATE INDEX api_keys_by_tenant ON api_keys (tenant, id);

  -- The highest generation signs. The primary key lets only one node add the next generation.
  CREATE TABLE signing_keys (
    generation ${integer} PRIMARY KEY,
    sealed ${text} NOT NULL,
    created_at ${integer} NOT NULL,
    retires_at ${integer},
    revoked_at ${integer}
  );

  -- Blocked callers, revoked credentials and skills that are switched off. The tenant * is every tenant.
  CREATE TABLE controls (
    id ${text} PRIMARY KEY,
    tenant ${text} NOT NULL,
    kind ${text} NOT NULL,
    target ${text} NOT NULL,
    at ${integer} NOT NULL,
    UNIQUE (tenant, kind, target)
  );

  -- Each node's recent quota usage, which the other nodes add to their own. Rows are deleted after a minute.
  CREATE TABLE spending (
    id ${text} PRIMARY KEY,
    node ${text} NOT NULL,
    agent ${text} NOT NULL,
    at ${integer} NOT NULL,
    spent ${text} NOT NULL
  );

  -- Counts of the requests that monitor mode allowed, but that a rule would have stopped.
  CREATE TABLE monitored (
    tenant ${text} NOT NULL,
    rule ${text} NOT NULL,
    verdict ${text} NOT NULL,
    action ${text} NOT NULL,
    skill ${text} NOT NULL,
    total ${integer} NOT NULL,
    first_at ${integer} NOT NULL,
    last_at ${integer} NOT NULL,
    PRIMARY KEY (tenant, rule, verdict, action, skill)
  );

  -- A block holds the audit records of one transaction.
  CREATE TABLE audit_blocks (
    chain ${text} NOT NULL,
    number ${integer} NOT NULL,
    at ${integer} NOT NULL,
    mac ${text} NOT NULL,
    records ${text} NOT NULL,
    PRIMARY KEY (chain, number)
  );
  CREATE INDEX audit_blocks_by_time ON audit_blocks (at, chain, number);

  CREATE TABLE pseudonyms (
    pseudonym ${text} PRIMARY KEY,
    owner ${text} NOT NULL,
    tenant ${text} NOT NULL,
    identity ${text} NOT NULL
  );
  CREATE INDEX pseudonyms_by_tenant ON pseudonyms (tenant, owner);

  -- The last block that retention dropped from a chain. Verification starts from it.
  CREATE TABLE audit_anchors (
    chain ${text} PRIMARY KEY,
    number ${integer} NOT NULL,
    mac ${text} NOT NULL,
    seal ${text} NOT NULL
  );
`;
