/** `legate export`: writes the data of a task, a user or a tenant to a folder. */
import { exportSubject } from "../../retention/export.js";
import { withDeployment } from "../deployment.js";
import { report } from "../output/print.js";
import { withProgress } from "../output/progress.js";
import { formatCount } from "../output/text.js";
import { describeSubject, parseSubject, type SubjectFlags } from "./options.js";

export async function run(folder: string, options: SubjectFlags): Promise<void> {
  const subject = parseSubject(options);
  await withDeployment(options, async (deployment) => {
    const exported = await withProgress("Exporting", exportSubject(deployment, subject, folder));
    const { tasks, replies, files } = exported;
    await report(
      options,
      { folder, exported },
      `Exported ${describeSubject(subject)} to ${folder}: ${formatCount(tasks, "task")}, ${formatCount(replies, "reply", "replies")} and ${formatCount(files, "file")}.`,
      "It is not encrypted, and no sweep or erasure reaches it. Delete it once it has been handed over.",
    );
  });
}
