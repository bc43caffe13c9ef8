import type { Feature, Site } from "../feature.js";

export function retentionFeature(_site: Site): Feature {
  return {};
}
