import type { Feature, Site } from "../feature.js";

export function mcpFeature(_site: Site): Feature {
  return {};
}
