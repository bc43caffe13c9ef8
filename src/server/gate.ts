/** Builds an agent's authentication, policy, quotas and cards from the configuration. */
import { auditRoutes } from "../admin/audit.js";
import { repairPastedCredentials } from "../admin/controls/pasted-credential.js";
import { controlRoutes } from "../admin/controls/routes.js";
import { keyRoutes } from "../admin/keys.js";
import { matchOperatorTenants } from "../admin/operator-tenants.js";
import type { Agent } from "../agent/agent.js";
import { allSkills, skillForTask } from "../agent/versions.js";
import { createCheckpointer } from "../audit/checkpoint.js";
import type { Endpoint } from "../bindings/endpoint.js";
import { type Config, ConfigError } from "../config/index.js";
import type { Addresses } from "../deployment/addresses.js";
import { type Deployment, dataDirectory } from "../deployment/deployment.js";
import { PeriodicJobs } from "../deployment/periodic-jobs.js";
import { systemClock } from "../engine/clock.js";
import type { Service } from "../engine/service.js";
import { readStoredInput } from "../engine/values/validated.js";
import { Gate } from "../gate/gate.js";
import { unauthenticated } from "../gate/identity/errors.js";
import { authenticateHostedCaller } from "../gate/identity/hosted-caller.js";
import { createIdentity } from "../gate/identity/index.js";
import { StoredKeys } from "../gate/identity/stored-keys.js";
import { createSweeper } from "../gate/identity/sweep.js";
import { People } from "../gate/people.js";
import { createNameEraser, Restrictions } from "../gate/restrictions.js";
import type { Session } from "../gate/session.js";
import { Keyring } from "../keys/keyring.js";
import { openVault } from "../keys/vault.js";
import { LEGATE_EXTENSION } from "../protocol/card.js";
import { A2AError } from "../protocol/errors.js";
import { OPERATIONS } from "../protocol/operations.js";
import { listControls } from "../store/controls.js";
import { ReplayStore } from "../store/replays.js";
import { REVISION_TOPIC, readRevision } from "../store/revision.js";
import { TaskLog } from "../store/task-log.js";
import type { TaskRecord } from "../store/task-record.js";
import { hasExtendedCard } from "./card.js";
import { Cards } from "./cards.js";
import { createPolicyAndQuotas } from "./policy-and-quotas.js";
import { wellKnownRoutes } from "./well-known.js";

/** A revocation reaches a node within this time, even if `cluster.poll` is longer. */
const MAX_POLL_MS = 1000;
const SWEEP_MS = 30_000;
const CHECKPOINT_MS = 60_000;
const NO_CHECKPOINT = "could not make an audit checkpoint";

export async function createGate(agent: Agent, deployment: Deployment, addresses: Addresses, clock = systemClock) {
  const { config, database, egress, log } = deployment;
  checkServingConfig(config);
  const policy = await createPolicyAndQuotas(agent.name, deployment, clock);
  const vault = await openVault(deployment, config.environment);
  const keyring = await Keyring.open(vault);
  const apiKeys = new StoredKeys(vault);
  const restrictions = new Restrictions(createNameEraser(vault.secret));
  const replays = new ReplayStore(deployment);

  for (const control of await repairPastedCredentials({ vault, config }))
    log.warn({ control }, "a revocation held a key, a key's id or a token and stopped nothing, and is now in force");

  let revision: string | undefined;
  async function reloadIfRevised(): Promise<void> {
    const latest = await readRevision(database);
    if (latest === revision) return;
    restrictions.replace(await listControls(database), await apiKeys.listEnded());
    await keyring.load();
    deployment.audit.clearPseudonyms();
    revision = latest;
  }
  await reloadIfRevised();

  const skills = Object.values(agent.skills);
  const listScopes = (some: typeof skills) => [...new Set(some.flatMap((skill) => skill.scopes))];
  const onError = (err: Error) => log.warn({ err }, "could not load keys or reach an issuer");
  const proofs = { egress, replays, onError, baseUrls: addresses.baseUrls, isRevoked: restrictions.refusesCredential };
  const identity = await createIdentity({
    ...proofs,
    auth: config.auth,
    development: { directory: dataDirectory(config), scopes: listScopes(allSkills(agent)) },
    scopes: listScopes(skills.filter((skill) => !skill.private)),
    anonymous: allSkills(agent).some((skill) => skill.anonymous),
    findApiKey: apiKeys.find,
    production: config.environment === "production",
  });
  const signatures = config.auth?.signatures;
  const verifySignature =
    signatures &&
    (await (
      await import("../gate/signatures/index.js")
    ).createSignatureVerifier({ ...proofs, signatures, monitor: policy.toleratesBadSignature }));

  const { evaluator, quotas } = policy;
  const taskLog = new TaskLog(database);
  const credentialRequired = () =>
    unauthenticated("This needs a credential. The Agent Card lists the accepted schemes", identity.challenge());
  async function readTaskInput(task: TaskRecord): Promise<unknown> {
    const message = await taskLog.message(task, 1);
    const checked = message && (await readStoredInput(deployment, task, { message, skill: skillForTask(agent, task) }));
    return checked && checked.problem === undefined ? checked.value : undefined;
  }
  const people = new People(config.auth?.directories);
  const { isValid } = identity;
  const gate = new Gate({ agent, evaluator, quotas, restrictions, people, isValid, credentialRequired, readTaskInput });
  const cards = new Cards({ agent, addresses, identity, config }, keyring);
  const getExtendedCard: Service["GetExtendedAgentCard"] = async (_, { session }) => {
    if (session.anonymous) throw credentialRequired();
    await gate.permit(session, OPERATIONS.GetExtendedAgentCard.action);
    return cards.extended(gate.usableSkills(session));
  };

  /** Runs after the signature check, so that a stolen token alone cannot use up its owner's rate limit. */
  function checkRateAndBlocks(session: Session): Session {
    quotas.countRequest(session);
    if (restrictions.isBlocked(session)) throw new A2AError("PERMISSION_DENIED", "An operator has blocked this caller");
    return session;
  }

  // Checkpoints go to the log, because it is the only place outside the store that every deployment has.
  const checkpoints = createCheckpointer(database, keyring);
  async function logCheckpoints(): Promise<void> {
    for (const checkpoint of await checkpoints()) log.info({ checkpoint }, "audit checkpoint");
  }

  const jobs = new PeriodicJobs(log);
  let refresh = reloadIfRevised;
  const changed = () => refresh();
  const endpoint: Required<Pick<Endpoint, "authenticate" | "verify" | "refused" | "card" | "extensions">> = {
    authenticate: identity.authenticate,
    verify(session, incoming, body) {
      // A browser cannot sign requests, so console sessions are exempt. The console's A2A calls use other sessions.
      const signed = verifySignature && !session.console ? verifySignature(session, incoming, body) : session;
      return signed instanceof Promise ? signed.then(checkRateAndBlocks) : checkRateAndBlocks(signed);
    },
    refused: (error, _incoming, session, operation) => policy.refused(error, operation?.action, session),
    extensions: [{ uri: LEGATE_EXTENSION }, ...(agent.extensions ?? [])],
    card: cards.current,
  };
  return {
    gate,
    endpoint,
    /** Replaces the endpoint's own for this server's other agents, which have no credential from `auth` and sign nothing. */
    forAgents: {
      authenticate: authenticateHostedCaller({ agent: agent.name, keyring, isRevoked: restrictions.refusesCredential }),
      verify: checkRateAndBlocks,
    },
    routes: [
      ...wellKnownRoutes({ agent, addresses, identity, config }, keyring),
      ...controlRoutes({ agent, vault, config, changed }),
      ...keyRoutes({ apiKeys, keyring, restrictions, changed }),
      ...auditRoutes({ database, evaluator, isOperatorTenant: matchOperatorTenants(config) }),
    ],
    getExtendedCard: hasExtendedCard(agent) ? getExtendedCard : undefined,
    signingKey: () => keyring.current,
    /** Call it once the addresses are known. */
    async start() {
      const interval = Math.min(config.cluster.poll, MAX_POLL_MS);
      await cards.refresh();
      refresh = jobs.add("could not read the keys and controls", interval, () =>
        reloadIfRevised().then(() => cards.refresh()),
      );
      database.signals.subscribe(REVISION_TOPIC, refresh);
      const sweep = createSweeper(database, (now) => replays.sweep(now));
      jobs.add("could not delete expired replay records", SWEEP_MS, sweep);
      jobs.add(NO_CHECKPOINT, CHECKPOINT_MS, logCheckpoints);
      policy.schedule(jobs, interval);
    },
    async stop() {
      await jobs.stop();
      await policy.flush();
      await logCheckpoints().catch((err) => log.warn({ err }, NO_CHECKPOINT));
    },
    developmentKeys: identity.developmentKeys,
  };
}

/** Checks the settings that a server needs and a command does not. */
function checkServingConfig({ environment, auth, listen, publicUrl }: Config): void {
  if (environment === "production" && !auth) {
    throw new ConfigError([{ path: ["auth"], message: "is required in production, which takes no development keys" }]);
  }
  if (!publicUrl && ["0.0.0.0", "::"].includes(listen.host)) {
    const message =
      "is required when listening on every interface, since the card and signatures name the server by it";
    throw new ConfigError([{ path: ["publicUrl"], message }]);
  }
}
