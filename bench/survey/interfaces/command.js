import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { COMMAND } from "../../servers/legate.js";
import { TOKEN } from "./token.js";

async function run(args, { token = TOKEN, input } = {}) {
  const env = { ...process.env, LEGATE_TOKEN: token };
  const running = promisify(execFile)(process.execPath, [COMMAND, ...args], { env, maxBuffer: 64e6 });
  running.child.stdin.end(input);
  return (await running).stdout.replace(/\n$/, "");
}

const runForJson = async (args, options) => (await run([...args, "--json"], options)).split("\n").map(JSON.parse);

export const checkTasks = (agent, configFile) => runForJson(["tasks", "check", agent, "--config", configFile]);

export function commandLine(url) {
  async function send([{ text }, ...rest]) {
    const data = rest.flatMap((part) => ["--data", JSON.stringify(part.data)]);
    return { text: await run(["send", url, "-", ...data], { input: text }) };
  }
  const tasks = (token, ...args) => runForJson(["tasks", ...args, "--url", url], { token });
  return {
    takesLarge: true,
    takesParts: true,
    journals: true,
    send,
    stream: send,
    list: async (token) => (await run(["list", url, "--limit", "1000000"], { token })).split("\n").length,
    retryFailed: (token) => tasks(token, "retry", "--failed"),
    abandonPaused: (token) => tasks(token, "abandon", "--paused", "diverged"),
  };
}
