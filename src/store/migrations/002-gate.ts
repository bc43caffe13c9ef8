import type { Migration } from "./dialect.js";

export const gate: Migration = ({ text, integer, compact }) => `
  -- Signatures and DPoP proofs that have been used.
  CREATE TABLE replays (key ${text} PRIMARY KEY, expires_at ${integer} NOT NULL) ${compact};

  -- The grant is sealed to the key's hash and the environment, so a row cannot be forged, edited or carried over.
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

  -- The highest generation signs. Of two nodes that make the next one, one is refused.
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

  -- What each node's callers have used lately, for the other nodes to charge. Rows live for a minute.
  CREATE TABLE spending (
    id ${text} PRIMARY KEY,
    node ${text} NOT NULL,
    agent ${text} NOT NULL,
    at ${integer} NOT NULL,
    spent ${text} NOT NULL
  );

  -- What monitor mode has let pass.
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

  -- The last block that retention dropped from a chain. Verification starts from it.
  CREATE TABLE audit_anchors (
    chain ${text} PRIMARY KEY,
    number ${integer} NOT NULL,
    mac ${text} NOT NULL,
    seal ${text} NOT NULL
  );
  CREATE INDEX audit_blocks_by_time ON audit_blocks (at, chain, number);
`;
