/** Checks whether the agent lets callers without valid credentials reach tasks. */
import { bearer, repeatsSafely } from "../client/index.js";
import { type Finding, fault, ok, warning } from "./finding.js";
import { describeOutcome, isRefusal, toOutcome } from "./outcome.js";
import type { CheckedInterface } from "./subject.js";

const AUTHENTICATE =
  "Authenticate every request before it reaches a task. With @a2a-js/sdk, a userBuilder refuses nobody: put middleware in front. Or put legate guard in front";

export async function* examineAccess(subject: CheckedInterface): AsyncGenerator<Finding> {
  const { anonymous } = subject;
  const { securitySchemes = {}, capabilities } = anonymous.card;
  const read = await toOutcome(anonymous.get(crypto.randomUUID()));
  if (isRefusal(read)) {
    yield ok("access.anonymous", "A request without credentials is refused");
    if (read.error?.status === 401 && !read.error.headers["www-authenticate"]) {
      yield warning("access.challenge", "Its 401 has no WWW-Authenticate header", "Send one that names the scheme");
    }
    if (Object.keys(securitySchemes).length === 0) {
      yield fault(
        "access.declared",
        "It requires credentials, but its card declares none",
        "Declare them in securitySchemes",
      );
    }
    const madeUp = await toOutcome(anonymous.get(crypto.randomUUID(), { credentials: bearer(crypto.randomUUID()) }));
    yield isRefusal(madeUp)
      ? ok("access.made-up-token", "A made-up token is refused")
      : fault(
          "access.made-up-token",
          `A made-up token was answered with ${describeOutcome(madeUp)}`,
          "Verify each token, and answer 401 to one that fails",
        );
  }

  const listed = await toOutcome(anonymous.call("ListTasks", { pageSize: 1, historyLength: 0 }));
  const total = Math.max(listed.value?.totalSize ?? 0, listed.value?.tasks.length ?? 0);
  // An empty list may only mean that there are no tasks yet, unless the agent is known to isolate anonymous callers.
  const isolatesCallers = repeatsSafely(anonymous.card);
  if (total > 0 || (listed.value && !isolatesCallers)) {
    yield fault(
      "access.list",
      `ListTasks answers a caller who has no credentials (tasks shown: ${total})`,
      AUTHENTICATE,
    );
  } else if (!isRefusal(read)) {
    yield reportAnonymousRead(subject, describeOutcome(read));
  }
  if (capabilities.extendedAgentCard && (await toOutcome(anonymous.extendedCard())).value) {
    yield fault(
      "access.extended-card",
      "The extended card is given without credentials",
      "Give it to authenticated callers only",
    );
  }
}

function reportAnonymousRead({ anonymous: { card } }: CheckedInterface, answer: string): Finding {
  // A requirement with no scheme, on the card or on any skill, allows anonymous callers.
  const stated = [card, ...card.skills].flatMap(({ securityRequirements = [] }) => securityRequirements);
  const required =
    card.securityRequirements?.length && stated.every(({ schemes = {} }) => Object.keys(schemes).length > 0);
  const saw = `GetTask without credentials was answered with ${answer}, not with 401`;
  return required
    ? fault("access.anonymous", `${saw}, though the card requires them`, AUTHENTICATE)
    : warning("access.anonymous", saw, "If the agent is meant to be public, isolate its callers. --send tests that");
}
