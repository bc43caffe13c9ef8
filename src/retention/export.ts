import { createWriteStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { openBlobs } from "../deployment/blobs.js";
import type { Deployment } from "../deployment/deployment.js";
import type { DataSubject } from "../store/data-subject.js";
import { findTasksWithFiles, listKeptFiles } from "../store/files.js";
import { toIds } from "../store/sql-helpers.js";
import { makeFolder } from "./atomic-folder.js";
import { ownerLines, taskLines } from "./export-rows.js";
import { Selection } from "./selection.js";
import { OWNER_TABLES, tableNames } from "./tables.js";

const PRIVATE = { flags: "wx", mode: 0o600 };

/** Exports to `data.jsonl` and `files/` what erasing the subject would delete, except secrets. Returns counts. */
export function exportSubject(deployment: Deployment, subject: DataSubject, name: string) {
  const { config, database, secret } = deployment;
  const selection = Selection.of(database, subject);
  const counts = { tasks: 0, files: 0, replies: 0, conversations: 0, pseudonyms: 0 };
  const blobs = openBlobs(config, deployment);

  async function* exportFiles(task: string, folder: string) {
    for (const file of await listKeptFiles(database, task)) {
      if (counts.files++ === 0) await mkdir(join(folder, "files"), { mode: 0o700 });
      // Named by id, since a filename that a caller chose is not safe as a path.
      const path = `files/${file.id}`;
      await pipeline(blobs.get(file), createWriteStream(join(folder, path), PRIVATE));
      const labels = JSON.parse(secret.open(file.labels, file.id));
      yield { type: "file", task, id: file.id, path, size: file.size, ...labels };
    }
  }

  async function* lines(folder: string) {
    yield { type: "export", subject, at: Date.now() };
    for await (const tasks of selection.tasks()) {
      counts.tasks += tasks.length;
      const ids = toIds(tasks);
      const [readLines, tasksWithFiles] = [taskLines(database, ids), await findTasksWithFiles(database, ids)];
      for (const id of ids) {
        yield* readLines(id);
        if (tasksWithFiles.has(id)) yield* exportFiles(id, folder);
      }
    }
    for (const table of tableNames(OWNER_TABLES)) {
      for await (const rows of selection.owned(table)) {
        counts[table] += rows.length;
        yield* ownerLines(database, table, toIds(rows));
      }
    }
  }

  return makeFolder(name, async (folder) => {
    async function* text() {
      for await (const line of lines(folder)) yield `${JSON.stringify(line)}\n`;
    }
    await pipeline(text(), createWriteStream(join(folder, "data.jsonl"), PRIVATE));
    return counts;
  }).finally(() => blobs.close());
}
