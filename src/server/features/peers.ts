import type { Feature, Site } from "../feature.js";

export function peersFeature(_site: Site): Feature {
  return {};
}
