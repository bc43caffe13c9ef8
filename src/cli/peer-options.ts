import { readConfigFile } from "../config/file.js";

/** What `hostedPeerOptions` declares. */
export interface HostedPeerOptions {
  auth?: string;
  card?: string;
  cardAuth?: string | true;
  endpoint?: string;
  ca?: string;
  streaming?: boolean;
  maxBytes?: string;
}

/** Returns those options as keys of a peer's entry. Credentials come in files, so that other users cannot see them. */
export async function hostedPeerKeys({ auth, card, cardAuth, endpoint, ca, streaming, maxBytes }: HostedPeerOptions) {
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
