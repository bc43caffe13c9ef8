import type { Feature, Site } from "../feature.js";

export function pushFeature(_site: Site): Feature {
  return {};
}
