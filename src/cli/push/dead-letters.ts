import { z } from "zod";
import { type DeadLetter, DeadLetters } from "../../push/dead-letters.js";
import { tenantName } from "../../server/config/targets.js";
import { UsageError } from "../errors.js";
import { checked, type Options, print, withVault } from "../operate/vault.js";

function withLetters(options: Options, work: (letters: DeadLetters) => Promise<void>): Promise<void> {
  const { tenant } = checked(z.object({ tenant: tenantName.optional() }), options);
  return withVault(options, (vault) => work(new DeadLetters(vault, tenant)));
}

async function* pages(letters: DeadLetters): AsyncGenerator<DeadLetter[]> {
  for (let after: string | undefined = ""; after !== undefined; ) {
    const { deadLetters, next } = await letters.list(after);
    yield deadLetters;
    after = next;
  }
}

export const list = (options: Options) =>
  withLetters(options, async (letters) => {
    for await (const page of pages(letters)) await print(page);
  });

export async function replay(id: string | undefined, options: Options & { all?: true }): Promise<void> {
  if ((id === undefined) === !options.all) throw new UsageError("Give either a dead letter's id or --all");
  await withLetters(options, async (letters) => {
    let replayed = 0;
    if (id === undefined) {
      for await (const page of pages(letters)) {
        replayed += (await Promise.all(page.map(({ id }) => letters.replay(id)))).filter(Boolean).length;
      }
    } else if (await letters.replay(id)) replayed++;
    else throw new UsageError("No dead letter has that id. See legate push list");
    await print([{ replayed }]);
  });
}
