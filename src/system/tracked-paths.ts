import { execaSync } from "execa";
import { splitNul, withoutRepository } from "./git.ts";
import { MEBIBYTE } from "./text-file.ts";

/** What git tracks at or below a name in a folder, in any letter case. Nothing, if there is no git to ask. */
export function trackedPaths(folder: string, name: string): string[] {
  const { stdout } = execaSync(
    "git",
    ["-c", "core.fsmonitor=false", "--no-literal-pathspecs", "ls-files", "-z", "--", `:(icase)${name}`],
    {
      cwd: folder,
      env: withoutRepository(process.env),
      extendEnv: false,
      stdin: "ignore",
      maxBuffer: 512 * MEBIBYTE,
      reject: false,
      windowsHide: true,
    },
  );
  return splitNul(stdout ?? "");
}
