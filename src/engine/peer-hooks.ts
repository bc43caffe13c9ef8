export type PeerHooks = object;
