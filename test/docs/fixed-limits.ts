/**
 * For each fixed limit in docs/reference/limits.md, the constants behind it: their files, and their values as written
 * there. When a constant changes, update its entry and the page together.
 */
export const FIXED_LIMITS = {
  "Receiving headers; a whole request": [["src/server/listen/index.ts", "20_000"]],
  "An idle HTTP connection; an idle gRPC one": [
    ["src/server/listen/port.ts", "72_000"],
    ["src/server/listen/grpc.ts", "300_000"],
  ],
  "A body that never waits for memory; a larger one's wait": [
    ["src/bindings/memory-budget.ts", "64 * 1024"],
    ["src/bindings/memory-budget.ts", "30_000"],
  ],
  "A large response left unread": [["src/bindings/call-memory.ts", "60_000"]],
  "A body on a public route": [["src/bindings/exchange.ts", "16 * 1024"]],
  "One caller's slowly arriving gRPC messages": [["src/bindings/grpc.ts", "1000"]],
  "JSON in a text part: nesting; objects": [
    ["src/agent/input.ts", "256"],
    ["src/agent/input.ts", "2_000_000"],
  ],
  "A ListTasks page": [["src/store/owned-tasks.ts", "32 * 1024 * 1024"]],
  "A task's messages that answer no question": [["src/engine/operations/follow-up.ts", "100"]],
  "A credential": [["src/gate/identity/authenticate.ts", "16 * 1024"]],
  "A tenant's name; an agent's or user's; a scope": [
    ["src/gate/identity/sessions.ts", "/^[A-Za-z0-9][\\w.-]{0,127}$/"],
    ["src/gate/identity/sessions.ts", "/^[^\\p{Cc}\\p{Cs}]{1,512}$/u"],
    ["src/gate/identity/sessions.ts", "/^[\\x21\\x23-\\x5b\\x5d-\\x7e]{1,256}$/"],
  ],
  "A caller's scopes; its delegation chain": [
    ["src/gate/identity/sessions.ts", "1000"],
    ["src/gate/identity/sessions.ts", "16"],
  ],
  "Clock skew, except for expiry": [
    ["src/gate/identity/jwt.ts", "30"],
    ["src/keys/signature-base.ts", "30"],
  ],
  "A DPoP proof's age": [["src/gate/identity/possession.ts", "60"]],
  "An issuer's keys; their use during an outage": [
    ["src/keys/key-set.ts", "1000"],
    ["src/gate/identity/cached-document.ts", "6 * 3_600_000"],
  ],
  "A signature's lifetime; its components; signatures per request": [
    ["src/keys/signature-base.ts", "300"],
    ["src/keys/signature-base.ts", "32"],
    ["src/keys/signature-base.ts", "4"],
  ],
  "Failed credential checks before throttling; with introspection": [
    ["src/gate/identity/throttle.ts", "{ rate: 500, burst: 2000 }"],
    ["src/gate/identity/throttle.ts", "{ rate: 50, burst: 500 }"],
  ],
  "A throttled check's wait, before 503; known callers exempt from it": [
    ["src/gate/identity/throttle.ts", "5000"],
    ["src/gate/identity/tokens.ts", "50_000"],
  ],
  "New credentials being checked; queued; their wait": [
    ["src/gate/identity/throttle.ts", "{ running: 64, waiting: 10_000 }"],
    ["src/gate/identity/throttle.ts", "30_000"],
  ],
  "A credential supplied to a task": [
    ["src/engine/decisions/credentials.ts", "8"],
    ["src/engine/decisions/credentials.ts", "16 * 1024"],
  ],
  "An OAuth sign-in; a console link": [
    ["src/admin/console/cookies.ts", "15 * 60_000"],
    ["src/admin/console/link.ts", "60 * 60_000"],
  ],
  "A task exempt from `runningBytes`; the largest that accepts large follow-ups": [
    ["src/engine/isolation/memory.ts", "8 * 1024"],
    ["src/engine/isolation/memory.ts", "getHeapStatistics().heap_size_limit / 4"],
  ],
  "A reply": [["src/engine/operations/reply.ts", "4 * 1024 * 1024 - 4096"]],
  "A status message; a part's descriptive fields": [
    ["src/engine/run/output.ts", "64 * 1024"],
    ["src/engine/values/parts.ts", "256 * 1024"],
  ],
  "Content per event; a file sent inline": [
    ["src/protocol/artifacts.ts", "512 * 1024"],
    ["src/engine/files/artifacts.ts", "1024 * 1024"],
  ],
  "A step's name; its result's nesting": [
    ["src/engine/run/calls.ts", "256"],
    ["src/engine/values/serialize.ts", "200"],
  ],
  "A conversation's history": [["src/engine/conversation/history.ts", "10_000"]],
  "A conversation's state": [["src/engine/conversation/state.ts", "256"]],
  "Lease renewal while the event loop is blocked": [["src/store/postgres/lease-thread.ts", "60_000"]],
  "Crashes of an isolated task before it is paused": [
    ["src/engine/machine/crashes.ts", "3"],
    ["src/engine/machine/crashes.ts", "1000"],
  ],
  "A webhook's URL; its token": [
    ["src/push/target.ts", "2048"],
    ["src/push/target.ts", "4096"],
  ],
  "Concurrent webhooks per owner; per process": [
    ["src/push/concurrency-limiter.ts", "4"],
    ["src/push/concurrency-limiter.ts", "32"],
  ],
  "A passed webhook challenge": [["src/push/url-verifier.ts", "3_600_000"]],
  "A request to a peer; its relayed status; a minted token": [
    ["src/engine/delegation/peer-session.ts", "30_000"],
    ["src/engine/delegation/interruptions.ts", "64 * 1024"],
    ["src/peers/mint.ts", "5 * 60_000"],
  ],
  "The gateway's reconnection attempts; a relayed status": [
    ["src/gateway/upstream.ts", "60_000"],
    ["src/gateway/relay/mirror.ts", "3 * 1024 * 1024"],
  ],
  "A fetched card's size; nesting; signatures": [
    ["src/client/discovery/fetch.ts", "2 ** 20"],
    ["src/client/discovery/fetch.ts", "64"],
    ["src/keys/card-signature.ts", "16"],
  ],
  "The operator API's wait for a change; a page of approvals": [
    ["src/admin/tasks.ts", "25_000"],
    ["src/store/pending-approvals.ts", "2 ** 20"],
  ],
  "A stored error: its message; its stack": [
    ["src/engine/values/error-report.ts", "{ message: 2000, stack: 8000, causes: 5 }"],
  ],
  "A timeline": [
    ["src/store/timeline.ts", "{ rows: 5000, calls: 1000, output: 1024 * 1024, row: 512 * 1024, value: 32 * 1024 }"],
  ],
  "Refusals audited individually, per caller; per node": [
    ["src/audit/decisions.ts", "{ rate: 10, per: 60_000, burst: 200 }"],
    ["src/audit/decisions.ts", "{ rate: 120, per: 60_000, burst: 5000 }"],
  ],
  "Time between audit checkpoints": [["src/server/gate.ts", "60_000"]],
  "A configured timeout or interval": [
    ["src/config/values.ts", 'duration.refine((value) => value <= 24 * 86_400_000, "must be 24d or less")'],
  ],
};
