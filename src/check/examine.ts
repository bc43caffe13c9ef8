/** Runs the checks of `legate check` on a live agent. Requests go only to origins that the user named. */
import { atEndpoint, isSelfAddress } from "../client/discovery/endpoint.js";
import { withScheme } from "../client/discovery/select.js";
import { type AgentCard, type AgentInterface, type ClientError, connect, type Slip } from "../client/index.js";
import { isLoopback } from "../client/network.js";
import { examineAccess } from "./access.js";
import { examineCard } from "./card.js";
import { examineErrorShapes } from "./error-shapes.js";
import { type Finding, fault, ok, skipped, warning } from "./finding.js";
import { examineOperations } from "./operations.js";
import { describeOutcome, isRefusal, toOutcome } from "./outcome.js";
import { type CheckedInterface, type ExamineOptions, withoutCredentials } from "./subject.js";
import { examineTasks } from "./tasks.js";

export type { Finding } from "./finding.js";

const MAX_INTERFACES = 16;

export async function examine(url: string, given: ExamineOptions): Promise<Finding[]> {
  const options = { ...given, connection: { ...given.connection, timeout: given.connection.timeout ?? 30_000 } };
  options.onProgress?.("the card");
  const { card, findings } = await examineCard(url, options);
  if (!card) return findings;

  const { endpoint } = options.connection;
  // With an endpoint, the client leaves gRPC out unless there is nothing else.
  const called = new Set(atEndpoint(card.supportedInterfaces, endpoint).map(interfaceName));
  const entries = card.supportedInterfaces.filter((entry) => called.has(interfaceName(entry)));
  for (const entry of entries.slice(0, MAX_INTERFACES)) {
    const sameName = entries.filter((other) => interfaceName(other) === interfaceName(entry));
    const name = sameName.length > 1 ? `${interfaceName(entry)} #${sameName.indexOf(entry) + 1}` : interfaceName(entry);
    options.onProgress?.(name);
    for await (const finding of examineInterface(url, { ...card, supportedInterfaces: [entry] }, options)) {
      findings.push({ ...finding, interface: name });
    }
  }
  if (entries.length > MAX_INTERFACES) {
    findings.push(skipped("interfaces", `Only ${MAX_INTERFACES} interfaces were examined`, "Advertise fewer"));
  }
  if (!findings.some(({ check }) => check === "interface.answers")) {
    findings.push(fault("interfaces", "No interface could be examined", "See the findings for each interface"));
  }
  return findings;
}

const interfaceName = ({ protocolBinding, protocolVersion }: AgentInterface) => `${protocolBinding} ${protocolVersion}`;

async function* examineInterface(url: string, card: AgentCard, options: ExamineOptions): AsyncGenerator<Finding> {
  const entry = card.supportedInterfaces[0] as AgentInterface;
  const extensions = card.capabilities.extensions?.filter(({ required }) => required).map(({ uri }) => uri);
  // Pass no keys: the card was verified earlier, and this copy with one interface no longer matches its signature.
  const shared = { card, keys: undefined, extensions, retries: 0 };
  const slips = new Map<string, string>();
  const onSlip = ({ field, problem }: Slip) => void slips.set(field, problem);
  const { value: owner, error } = await toOutcome(connect(url, { ...options.connection, ...shared, onSlip }));
  if (error) return yield reportUnusable(entry, new URL(url), error);
  if (URL.parse(owner.interface.url)?.href !== URL.parse(entry.url)?.href)
    yield reportWrongAddress(entry, owner.interface.url, options.connection.endpoint);
  const anonymous = await connect(url, { ...withoutCredentials(options.connection), ...shared });
  try {
    yield* examineSubject({ owner, anonymous, options });
    for (const [field, problem] of slips) {
      const fix = "Correct it. Legate repairs or drops such a field, but a stricter caller refuses the whole answer";
      yield warning("answers.fields", `In an answer, ${field} ${problem}`, fix);
    }
  } finally {
    await Promise.all([owner.close(), anonymous.close()]);
  }
}

async function* examineSubject(subject: CheckedInterface): AsyncGenerator<Finding> {
  const { owner, options } = subject;
  const missing = await toOutcome(owner.get(crypto.randomUUID()));
  if (missing.error && !missing.error.fromAgent) {
    const saw = `${owner.interface.url} does not answer as advertised: ${describeOutcome(missing)}`;
    return yield fault("interface.answers", saw, "Serve this binding at that address, or take it off the card");
  }
  if (missing.error?.code === "METHOD_NOT_FOUND" || missing.error?.code === "VERSION_NOT_SUPPORTED") {
    const saw = `It does not speak A2A ${owner.interface.protocolVersion}: GetTask was answered with ${missing.error.code}`;
    const fix = "State on the card the version that it speaks. If that is 0.3, give --protocol 0.3 to examine it now";
    return yield fault("interface.answers", saw, fix);
  }
  yield ok("interface.answers", `It answers at ${owner.interface.url}`);
  yield* examineAccess(subject);
  if (missing.error?.code === "UNAUTHENTICATED" && options.connection.token !== undefined) {
    const saw = `The token was refused: ${describeOutcome(missing)}`;
    return yield fault("access.token", saw, "Give a token that the agent accepts, or fix how it verifies tokens");
  }
  if (isRefusal(missing)) {
    const saw = "Errors, versions and tasks were not examined, since the agent refuses this caller";
    return yield (options.send ? fault : skipped)("access.token", saw, "Give --token, for a caller who may read tasks");
  }
  yield* examineOperations(subject, missing);
  yield* examineErrorShapes(subject);
  if (options.send) yield* examineTasks(subject, options.send);
  else yield skipped("tasks", "Streams, duplicates and isolation need a real task", "Give --send TEXT");
}

/** The client reached the agent at an address other than the one on the card, which most clients will not do. */
function reportWrongAddress({ url }: AgentInterface, called: string, endpoint: string | undefined): Finding {
  const stated = URL.parse(url);
  const reachable = endpoint !== undefined || (stated && isLoopback(stated) && isLoopback(new URL(called)));
  const saw = `The card points to ${url}, and the agent was called at ${called}`;
  return (reachable ? warning : fault)("interface.address", saw, "Advertise the address at which callers reach it");
}

function reportUnusable({ url }: AgentInterface, named: URL, { code, message }: ClientError): Finding {
  const check = "interface.address";
  if (code === "NO_INTERFACE")
    return skipped(check, "Legate does not speak this interface", "Test it with its own client");
  if (code !== "FOREIGN_ORIGIN") return fault(check, message, "Advertise an absolute https URL, or host:port for gRPC");
  const target = new URL(withScheme(url));
  const internal = isSelfAddress(target) && !(isLoopback(target) && isLoopback(named));
  return internal
    ? fault(
        check,
        `The card points to ${url}, which no caller can reach`,
        "Advertise the agent's public address. Until then, callers can set endpoint",
      )
    : warning(
        check,
        `The card points to ${url}, another origin, so nothing was sent there`,
        `If it is yours, give --origins ${target.origin}. Careful callers will need the same. To call it at another address, give --endpoint`,
      );
}
