/** The versions of A2A that can be spoken, newest first. 0.3 exists only at the edge, in ./v03. */
export const PROTOCOL_VERSIONS = ["1.0", "0.3"] as const;

export type ProtocolVersion = (typeof PROTOCOL_VERSIONS)[number];

/** The header in which each version names extensions. */
export const EXTENSIONS_HEADER = { "1.0": "a2a-extensions", "0.3": "x-a2a-extensions" } as const;

export const majorMinor = (version: string) => /^\d+\.\d+(?=$|\.)/.exec(version)?.[0] ?? version;
