import sql from "sql-template-tag";
import type { Ballot } from "../engine/decisions/ballot.js";
import { replaceBallot } from "../store/approvals.js";
import type { Storage } from "../store/store.js";
import type { Selection } from "./selection.js";

/** Removes the selected people's votes from pending approvals, since a vote names its voter. They no longer count. */
export async function eraseVotes({ database, commits }: Storage, selection: Selection): Promise<void> {
  for (let conflicts = true; conflicts; ) {
    conflicts = false;
    const rows = await database.read<{ id: string; tenant: string; ballot: string }>(
      sql`SELECT id, tenant, ballot FROM approvals WHERE ballot <> ''`,
    );
    for (const row of rows) {
      const ballot: Ballot = JSON.parse(row.ballot);
      const votes = ballot.votes.filter((vote) => !selection.covers(vote.id, row.tenant, vote));
      if (votes.length === ballot.votes.length) continue;
      if (await commits.commit([replaceBallot(row.id, row.ballot, JSON.stringify({ ...ballot, votes }))]))
        conflicts = true;
    }
  }
}
