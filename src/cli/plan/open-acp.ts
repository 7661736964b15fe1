import { join } from "node:path";
import { type AcpHost, acpTransport } from "../../agent/acp/transport.ts";
import type { Transport } from "../../agent/transport.ts";
import { writesOf } from "../../gate/writes.ts";
import { keepingDefaultModel, withDefaultModelKept } from "../../route/default-model.ts";
import type { Router } from "../../route/router.ts";
import { isInside, pathFrom } from "../../system/real-path.ts";
import { requireAgent } from "../session.ts";
import { confirm } from "./confirm.ts";

export async function openAcp(router: Router): Promise<Transport> {
  const host: AcpHost = {
    ask: confirm,
    changedBy: (act, cwd) => changedBy(router, act, cwd),
    whileSelected: (value, work) => keepingDefaultModel(router, value, work),
  };
  return withDefaultModelKept(router, acpTransport(await requireAgent(router.config), host));
}

function changedBy({ config }: Router, act: { command: string } | { file: string }, cwd: string): string[] {
  const project = config.invocation.cwd;
  // From a worktree, an absolute path can still reach the user's own copy of a file.
  const inWorkspace = (file: string): string =>
    isInside(project, file) && !isInside(cwd, file) ? join(cwd, pathFrom(project, file)) : file;
  return writesOf({ ...act, tool: "command" in act ? "Shell" : "Write", cwd }, config.paths.home)
    .flatMap(({ file, aliases }) => [file, ...aliases])
    .map(inWorkspace);
}
