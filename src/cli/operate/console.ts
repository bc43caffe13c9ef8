import { report } from "../output/print.js";
import { type ServerOptions, withServer } from "./server.js";

/** `legate console`. */
export const printSignInLink = (options: ServerOptions): Promise<void> =>
  withServer(options, async (call) => {
    const { link } = await call<{ link: string }>("POST", "/console/link", {});
    await report(options, { link }, link);
  });
