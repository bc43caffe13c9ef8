/** `legate check`: runs the conformance checks against an agent, and prints the findings by topic. */
import { examine, type Finding } from "../../check/examine.js";
import { type ConnectionFlags, resolveTarget } from "../call/connect.js";
import { ArgumentError, rewordForFlags } from "../errors.js";
import { EXIT } from "../exit.js";
import { printJson, printLines } from "../output/print.js";
import { Spinner } from "../output/progress.js";
import { escapeLine, formatCount, paint, type Style } from "../output/text.js";

type CheckFlags = ConnectionFlags & { send?: string; skill?: string; secondToken?: string; strict?: boolean };

const STYLES: Record<Finding["level"], Style> = { ok: "green", warning: "yellow", fault: "red", skipped: "dim" };

export async function check(address: string, options: CheckFlags): Promise<void> {
  const { send: text, skill, secondToken = process.env.LEGATE_SECOND_TOKEN || undefined } = options;
  if (text === undefined && (skill ?? options.secondToken) !== undefined) {
    throw new ArgumentError("--skill and --second-token need a task. Add --send TEXT");
  }
  const { url, settings } = await resolveTarget(address, options);
  if (secondToken !== undefined && secondToken === settings.token) {
    throw new ArgumentError("--second-token must be another caller's token");
  }
  const spinner = new Spinner();
  const findings = await examine(url, {
    connection: settings,
    send: text === undefined ? undefined : { text, skill },
    secondToken,
    onProgress: (step) => spinner.show(`Examining ${step}`),
  }).finally(() => spinner.hide());

  const merged = merge(findings);
  const total = (level: Finding["level"]) => merged.filter((finding) => finding.level === level).length;
  const sound = total("fault") === 0 && !(options.strict && total("warning") > 0);
  process.exitCode = sound ? EXIT.ok : EXIT.failed;
  if (options.json) return printJson({ url, sound, findings });
  const verdict = sound ? paint("green", "The agent is sound") : paint("red", "The agent is faulty");
  const tally = `${formatCount(total("fault"), "fault")}, ${formatCount(total("warning"), "warning")}, ${total("ok")} passed, ${total("skipped")} not examined`;
  await printLines([...formatFindings(merged), "", `${verdict}: ${tally}.`]);
}

type MergedFinding = Finding & { on: string[] };

function merge(findings: Finding[]): MergedFinding[] {
  const merged = new Map<string, MergedFinding>();
  for (const finding of findings) {
    const key = JSON.stringify([finding.check, finding.level, finding.saw]);
    const { on = [] } = merged.get(key) ?? {};
    merged.set(key, { ...finding, on: finding.interface ? [...on, finding.interface] : on });
  }
  return [...merged.values()];
}

function formatFindings(findings: MergedFinding[]): string[] {
  const findTopic = ({ check }: Finding) => check.replace(/\..*/, "");
  const interfaces = new Set(findings.flatMap(({ on }) => on));
  const describe = ({ check, level, saw, fix, on }: MergedFinding) => {
    const isGeneral = on.length === 0 || (on.length === interfaces.size && check !== "interface.answers");
    const where = isGeneral ? "" : paint("dim", ` [${escapeLine(on.join(", "))}]`);
    const line = `  ${paint(STYLES[level], level.padEnd(8))}${escapeLine(rewordForFlags(saw))}${where}`;
    return fix ? [line, `          ${paint("dim", "→")} ${escapeLine(rewordForFlags(fix))}`] : [line];
  };
  return [...new Set(findings.map(findTopic))].flatMap((topic) => [
    paint("bold", topic),
    ...findings.filter((finding) => findTopic(finding) === topic).flatMap(describe),
  ]);
}
