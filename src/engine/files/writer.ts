import type { Part } from "../../protocol/types.js";
import { BlobError, type Bytes } from "../../store/blobs/backend.js";
import type { StoredBlob } from "../../store/blobs/blobs.js";
import { abandonFile, beginFile, keepFile } from "../../store/files.js";
import { newId } from "../../store/ids.js";
import { Outage } from "../../store/outage.js";
import type { TaskRecord } from "../../store/task-record.js";
import type { TaskUpdate } from "../machine/update.js";
import type { RunContext } from "../options.js";
import type { RunCore } from "../run/core.js";

export type FileLabels = Pick<Part, "filename" | "mediaType">;

/** How long an uncommitted file outlives its run's deadline, to allow for the run's last commit. */
const GRACE_MS = 60_000;

/** Identifies a file's position in a task. Hashed, since `place` may contain an artifact's name. */
export const fileSlot = (engine: RunContext, { id, firstId = id }: TaskRecord, place: string): string =>
  engine.hash(JSON.stringify(["file", firstId, place]));

/** The update that attaches uploaded files to their task, so that they are not deleted as temporary. */
export function keepFiles(task: TaskRecord, files: readonly StoredBlob[]): TaskUpdate {
  const fileBytes = files.reduce((sum, { size }) => sum + size, task.fileBytes ?? 0);
  return { task: { ...task, fileBytes }, changes: files.map(keepFile) };
}

/** Uploads a run's files, within `files.maxBytes`. A file that no commit keeps is deleted after the run's deadline. */
export class FileWriter {
  private bytes: number;

  constructor(private readonly run: RunCore) {
    this.bytes = run.task.fileBytes ?? 0;
  }

  async write(slot: string, { filename, mediaType }: FileLabels, content: Bytes): Promise<StoredBlob> {
    const { run } = this;
    const { secret, settings, store } = run.engine;
    const { blobs, sweep } = run.engine.files;
    const { health } = store.database;
    const id = newId();
    const labels = secret.seal(run.secrets.redact(JSON.stringify({ filename, mediaType })), id);
    const hold = (run.skill.timeout ?? settings.deadlines.running) + GRACE_MS;
    const begin = beginFile(store.database, { id, task: run.task.id, slot, labels }, hold);
    await run.commit((task) => ({ task, changes: [begin] }));
    const spent = { bytes: 0 };
    try {
      const blob = await blobs.put(id, this.enforceLimit(content, spent));
      if (health) health.filesFailing = false;
      return blob;
    } catch (error) {
      if (health && (error instanceof Outage || error instanceof BlobError)) health.filesFailing = true;
      this.bytes -= spent.bytes;
      // If this commit fails too, the file is deleted when its hold expires.
      await store.commits.commit([abandonFile(id)]).then(sweep, () => {});
      throw error instanceof Outage && run.task.replayable ? run.handleFailure(error) : error;
    }
  }

  private async *enforceLimit(content: Bytes, spent: { bytes: number }): Bytes {
    const { maxBytes } = this.run.engine.files.limits;
    for await (const chunk of content) {
      spent.bytes += chunk.length;
      this.bytes += chunk.length;
      if (this.bytes > maxBytes)
        throw this.run.authoringError(`The task's files are over the limit of ${maxBytes} bytes (files.maxBytes)`);
      yield chunk;
    }
  }
}
