/** `legate push list` and `legate push replay`, for webhooks whose delivery was given up. */
import { z } from "zod";
import { tenantName } from "../../config/operator-input.js";
import { type DeadLetter, DeadLetters } from "../../push/dead-letters.js";
import { withVault } from "../deployment.js";
import { UsageError } from "../errors.js";
import { type CommonFlags, parseFlags } from "../options.js";
import { printList, printRecord } from "../output/print.js";
import { withProgress } from "../output/progress.js";

function withLetters(options: CommonFlags, work: (letters: DeadLetters) => Promise<void>): Promise<void> {
  const { tenant } = parseFlags(z.object({ tenant: tenantName.optional() }), options);
  return withVault(options, (vault) => work(new DeadLetters(vault, tenant)));
}

async function* pages(letters: DeadLetters): AsyncGenerator<DeadLetter[]> {
  let pageToken = "";
  do {
    const page = await letters.list(pageToken);
    yield page.deadLetters;
    pageToken = page.nextPageToken;
  } while (pageToken);
}

async function* each(letters: DeadLetters): AsyncGenerator<DeadLetter> {
  for await (const page of pages(letters)) yield* page;
}

export const list = (options: CommonFlags) =>
  withLetters(options, (letters) =>
    printList(options, each(letters), {
      row: ({ id, tenant, taskId, origin, attempts, problem }) => ({
        id,
        tenant,
        task: taskId,
        origin,
        attempts,
        problem,
      }),
      none: "There are no dead letters.",
    }),
  );

export async function replay(id: string | undefined, options: CommonFlags & { all?: true }): Promise<void> {
  if ((id === undefined) === !options.all) throw new UsageError("Give either a dead letter's id or --all");
  await withLetters(options, async (letters) => {
    if (id === undefined)
      return printRecord(options, { replayed: await withProgress("Replaying", replayAll(letters)) });
    if (!(await letters.replay(id))) throw new UsageError("No dead letter has that id. See legate push list");
    await printRecord(options, { replayed: 1 });
  });
}

async function replayAll(letters: DeadLetters): Promise<number> {
  let replayed = 0;
  for await (const page of pages(letters)) {
    replayed += (await Promise.all(page.map(({ id }) => letters.replay(id)))).filter(Boolean).length;
  }
  return replayed;
}
