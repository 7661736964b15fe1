import { describe } from "vitest";
import { POSIX } from "../support/sandbox.ts";
import { transportContract } from "./contract.ts";

describe.runIf(POSIX)("print mode", () => transportContract(() => ["--transport", "print"]));
