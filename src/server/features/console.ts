import type { Feature, Site } from "../feature.js";

export function consoleFeature(_site: Site): Feature {
  return {};
}
