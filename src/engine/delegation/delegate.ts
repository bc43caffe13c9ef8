/** Implements `task.delegate`: validates and authorizes the call, runs it, and returns the result to the handler. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { type DelegateOptions, DelegationError } from "../../agent/delegate.js";
import { EFFECT_CLASSES, type EffectClass } from "../../agent/effect.js";
import { Untrusted } from "../../agent/untrusted.js";
import { containsCredential } from "../../gate/identity/sessions.js";
import { hopId, readChain } from "../../peers/chain.js";
import { PeerError } from "../../peers/errors.js";
import { listSecrets } from "../../peers/network.js";
import type { Peer } from "../../peers/peer-store.js";
import type { Json, Message } from "../../protocol/types.js";
import { authorize } from "../calls/authorization.js";
import { findEffect } from "../calls/effect.js";
import type { PeerDependencies } from "../ports.js";
import type { Call } from "../run/call.js";
import { diverged } from "../run/divergence.js";
import { never } from "../run/halt.js";
import type { Run } from "../run/run.js";
import { loadCallerToken } from "./caller-credential.js";
import { type PeerFailure, SUPERSEDED, toFailure, untrustedFailure } from "./conclusions.js";
import { Delegation, type DelegationRequest } from "./delegation.js";
import { type DelegationEnd, DelegationRecord } from "./record.js";

type AnyDelegateOptions = DelegateOptions<StandardSchemaV1>;

export const exceedsEffect = (peer: EffectClass, skill: EffectClass): boolean =>
  EFFECT_CLASSES.indexOf(peer) > EFFECT_CLASSES.indexOf(skill);

/** `message` is the one that started the task. */
export async function delegate(run: Run, call: Call, message: Message, options: AnyDelegateOptions): Promise<unknown> {
  const { calls, engine } = run;
  checkOptions(run, call.label, options);
  const peers = engine.peers as PeerDependencies;
  const { peer, output, skill, scopes = [], redelegate = true } = options;
  const { entry, state, args } = findEffect(run, call, { peer, skill, scopes, redelegate, input: options.input });
  const record = new DelegationRecord(run, { call, peer, output, counts: peers.registry.counts }, state, entry?.order);

  if (!record.ended) {
    if (engine.dryRun) {
      if (!entry) await run.journal.whenAllReached(call.label);
      return engine.dryRun.skip();
    }
    const found = await run.hold(() => findPeer(run, peers, options));
    const request = buildRequest(run, peers, { ...options, ...args }, message, found);
    const failure = entry ? undefined : await admit(run, record, { args, request, found }, options);
    const conclude = () => new Delegation(run, peers, record, request).runToEnd();
    if (failure) await calls.perform("read", () => record.conclude({ effect: "not_happened", failure }));
    else await (engine.trace?.call(call.label, conclude, peer) ?? conclude());
    if (run.stopping) return never();
  }
  await calls.deliver({ order: record.order as number });
  return readResult(run, record);
}

function checkOptions(run: Run, call: string, options: AnyDelegateOptions): void {
  const { peer, input, output, skill, scopes = [], timeout = 1 } = options ?? {};
  const must = (holds: boolean, advice: string) => {
    if (!holds) throw run.authoringError(`${call} ${advice}`);
  };
  must(typeof peer === "string" && input !== undefined, "needs { peer, input, output }");
  const isListed = run.skill.peers?.includes(peer) === true;
  must(isListed, "names a peer that the skill does not list. Add it to the skill's peers");
  must("~standard" in Object(output), "needs an output: the Standard Schema that the peer's answer must fit");
  must(skill === undefined || typeof skill === "string", "needs its skill to be one of the peer's skill ids");
  const isDuration = typeof timeout === "number" && timeout > 0 && timeout < 2 ** 46;
  must(isDuration, "needs its timeout to be a number of milliseconds");
  must(Array.isArray(scopes), "needs its scopes to be a list");
  const wider = scopes.filter((scope) => !run.skill.scopes.includes(scope));
  must(wider.length === 0, `asks for more than the skill holds. Add to the skill's scopes: ${wider.join(" ")}`);
}

/** Looks up the peer, and registers the caller's and the peer's secrets so that the run never sends or stores them. */
async function findPeer(
  run: Run,
  { registry }: PeerDependencies,
  options: AnyDelegateOptions,
): Promise<Peer | PeerError> {
  const token = await loadCallerToken(run.engine, run.task);
  if (token) run.secrets.add(token);
  try {
    const peer = await registry.get(options.peer, options.skill);
    for (const secret of listSecrets(peer.definition)) run.secrets.add(secret);
    return peer;
  } catch (error) {
    if (error instanceof PeerError) return error;
    throw error;
  }
}

function buildRequest(
  run: Run,
  { maxDepth }: PeerDependencies,
  options: AnyDelegateOptions,
  message: Message,
  found: Peer | PeerError,
): DelegationRequest {
  const { engine, task } = run;
  const { peer, input, scopes = [], timeout = engine.settings.deadlines.waiting } = options;
  const definition = found instanceof PeerError ? undefined : found.definition;
  const upstream = readChain([task.principal, task.authority ?? task.principal], message, maxDepth);
  const hops = options.redelegate && definition?.redelegate ? Math.max(upstream.hops - 1, 0) : 0;
  return {
    peer,
    skill: options.skill ?? (definition?.skills?.length === 1 ? definition.skills[0] : undefined),
    parts: [typeof input === "string" ? { text: input } : { data: input as Json }],
    scopes,
    timeout,
    upstream,
    chain: { hops, via: [...upstream.via, hopId(engine.publicUrl())] },
  };
}

/** Checks a new delegation, evaluates policy and awaits any approval. Returns the failure if it must not start. */
async function admit(
  run: Run,
  record: DelegationRecord,
  { args, request, found }: { args: { input: unknown }; request: DelegationRequest; found: Peer | PeerError },
  { onDenied }: AnyDelegateOptions,
): Promise<PeerFailure | undefined> {
  const { call } = record.about;
  const { engine, task } = run;
  if (run.secrets.foundIn(JSON.stringify(args)) || containsCredential(task.principal, args))
    throw run.authoringError(
      `The input of ${call.label} holds a credential, which must not be sent to a peer. Leave it out`,
    );
  if (found instanceof PeerError) return toFailure(found);
  const { name, definition } = found;
  const { effect, skills, trust } = definition;
  if (exceedsEffect(effect, task.effect))
    throw run.authoringError(
      `${call.label} calls a peer whose effect is ${effect}, from a skill whose effect is only ${task.effect}`,
    );
  if (effect === "read") record.state.harmless = true;
  // Run these checks before policy, so that nobody is asked to approve a call that would fail anyway.
  if (found.status !== "active") return untrustedFailure(found.status);
  if (request.upstream.hops === 0) {
    const problem =
      "cannot be asked: the caller's token forbids further delegation, or the chain is at its greatest depth";
    return { code: "NOT_PERMITTED", problem };
  }
  if (skills && !skills.includes(request.skill ?? ""))
    return { code: "NOT_PERMITTED", problem: `may be asked only for these skills: ${skills.join(", ")}` };

  const counts = await run.hold(() => (engine.peers as PeerDependencies).registry.counts.read(name));
  const question = { action: "legate.delegation", effect, args: args.input, peer: { name, trust, ...counts } };
  const subject = { effect: call.name, class: effect, args };
  const { refused } = await authorize(run, { call, question, subject, onDenied });
  if (refused?.code === "SUPERSEDED") return SUPERSEDED;
  if (refused) return { code: "DENIED", problem: `was not asked. ${refused.message}` };
  if (run.task.restored && !record.state.harmless) throw record.pauseForRestore();
  return undefined;
}

/** Always builds the result from the journal's record, so that the first run and a replay see the same value. */
async function readResult(run: Run, record: DelegationRecord): Promise<unknown> {
  const { call, peer } = record.about;
  const { parts = [], failure } = record.ended as DelegationEnd;
  if (failure) {
    const { code, problem, detail } = failure;
    const happened = record.state.status === "happened" && !record.state.harmless;
    const peerText = detail === undefined ? undefined : new Untrusted(detail, peer);
    throw new DelegationError(`The peer ${peer} ${problem}`, { code, peer, happened, detail: peerText });
  }
  const checked = await record.check(parts);
  if (checked.problem !== undefined)
    throw run.pause(diverged(call.label, `The output of ${call.label} now rejects the stored result`));
  return typeof checked.value === "string" ? new Untrusted(checked.value, peer) : checked.value;
}
