import type { Feature, Site } from "../feature.js";

export function filesFeature(_site: Site): Feature {
  return {};
}
