/** `legate export`: writes the data of a task, a user or a tenant to a folder. */
import { exportSubject } from "../../retention/export.js";
import { withDeployment } from "../deployment.js";
import { report } from "../output/print.js";
import { withProgress } from "../output/progress.js";
import { count } from "../output/text.js";
import { describe, type Selecting, subjectOf } from "./options.js";

export async function run(folder: string, options: Selecting): Promise<void> {
  const subject = subjectOf(options);
  await withDeployment(options, async (deployment) => {
    const exported = await withProgress("Exporting", exportSubject(deployment, subject, folder));
    const { tasks, replies, files } = exported;
    await report(
      options,
      { folder, exported },
      `Exported ${describe(subject)} to ${folder}: ${count(tasks, "task")}, ${count(replies, "reply", "replies")} and ${count(files, "file")}.`,
      "It is not encrypted, and no sweep or erasure reaches it. Delete it once it has been handed over.",
    );
  });
}
