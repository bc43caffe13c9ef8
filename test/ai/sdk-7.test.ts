import * as ai from "ai";
import { describe, expect, test, vi } from "vitest";
import { loopSuite } from "./loop-suite.js";

vi.mock("ai", () => import("ai-7"));

describe("AI SDK 7", () => {
  test("is the version under test", () => expect(ai.gateway("any/model").specificationVersion).toBe("v4"));
  loopSuite();
});
