import { describe } from "vitest";
import { loopSuite } from "./loop-suite.js";

describe("AI SDK 6", () => loopSuite());
