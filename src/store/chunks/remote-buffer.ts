import type { Database } from "../database.js";
import type { ArtifactEntry } from "../task-record.js";
import { FoldingList } from "./fold.js";
import { beginsBuffer, chunksOfLine, readRows, splitLines, taskOfLine } from "./rows.js";

/** Is told of a task's new chunks. `read` returns them, and perhaps earlier ones of the same buffer. */
export type ChunkListener = (id: string, read: () => readonly ArtifactEntry[]) => void;

/** One task's latest buffer. Lines are parsed only when the task is read. */
interface CopiedBuffer {
  firstRow: number;
  unparsed: string[];
  chunks: FoldingList;
}

/** A copy of another node's rows, by task. All readers share it, and each update reads only the new rows. */
export class RemoteBuffer {
  private readonly tasks = new Map<string, CopiedBuffer>();
  private newestRow = 0;
  private oldestRow = 0;
  private reading: Promise<void> = Promise.resolve();
  private next: Promise<void> | undefined;

  constructor(
    private readonly database: Database,
    private readonly node: string,
    private readonly listener: ChunkListener,
  ) {}

  /** Resolves once the copy has every row that was committed before this call. */
  update(): Promise<void> {
    const start = () => {
      this.next = undefined;
      this.reading = this.read();
      return this.reading;
    };
    this.next ??= this.reading.then(start, start);
    return this.next;
  }

  chunks(id: string): readonly ArtifactEntry[] {
    const task = this.tasks.get(id);
    if (!task) return [];
    for (const line of task.unparsed.splice(0)) for (const chunk of chunksOfLine(line)) task.chunks.addPacked(chunk);
    return task.chunks.entries;
  }

  private async read(): Promise<void> {
    const { rows, oldest } = await readRows(this.database, this.node, this.newestRow);
    const changed = new Set<string>();
    for (const { number, lines } of rows) {
      this.newestRow = number;
      for (const line of splitLines(lines)) {
        const id = taskOfLine(line);
        if (beginsBuffer(line)) this.tasks.set(id, { firstRow: number, unparsed: [], chunks: new FoldingList() });
        this.tasks.get(id)?.unparsed.push(line);
        changed.add(id);
      }
    }
    this.dropBefore(oldest);
    for (const id of changed) this.listener(id, () => this.chunks(id));
  }

  /** A buffer whose first row has been deleted is in its task's log by now, and the copy may have missed its end. */
  private dropBefore(row: number): void {
    if (row === this.oldestRow) return;
    this.oldestRow = row;
    for (const [id, { firstRow }] of this.tasks) if (firstRow < row) this.tasks.delete(id);
  }
}
