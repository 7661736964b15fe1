import { dirname } from "node:path";

/** This file and every bundle lie one folder below the root, so the source and the build agree. */
export const packageRoot: string = dirname(import.meta.dirname);
