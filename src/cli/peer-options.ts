import { readConfigFile } from "../config/yaml.js";

/** The options that `addHostedPeerOptions` declares. */
export interface HostedPeerOptions {
  auth?: string;
  card?: string;
  cardAuth?: string | true;
  endpoint?: string;
  ca?: string;
  streaming?: boolean;
  maxBytes?: string;
}

/** Converts the options to a peer's configuration. Credentials come from files, since `ps` shows arguments. */
export async function toPeerConfig({ auth, card, cardAuth, endpoint, ca, streaming, maxBytes }: HostedPeerOptions) {
  const read = async (file: string) => (await readConfigFile(file, process.env)).values;
  return {
    auth: auth && (await read(auth)),
    card,
    cardAuth: typeof cardAuth === "string" ? await read(cardAuth) : cardAuth,
    endpoint,
    streaming,
    maxBytes,
    tls: ca && { ca },
  };
}
