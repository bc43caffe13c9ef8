import type { Feature, Site } from "../feature.js";

export function telemetryFeature(_site: Site): Feature {
  return {};
}
