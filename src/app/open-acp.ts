import { join } from "node:path";
import { type AcpHost, acpTransport } from "../agent/acp/transport.ts";
import { keepingDefaultModel, withDefaultModelKept } from "../agent/default-model.ts";
import { requireAgent } from "../agent/find-agent.ts";
import type { Transport } from "../agent/transport.ts";
import type { AppContext } from "../config/context.ts";
import { writesOf } from "../gate/writes.ts";
import { isInside, pathFrom } from "../system/real-path.ts";

export async function openAcp(app: AppContext): Promise<Transport> {
  const host: AcpHost = {
    ask: async (...question) => app.ask?.(...question),
    changedBy: (act, cwd) => changedBy(app, act, cwd),
    whileSelected: (value, work) => keepingDefaultModel(app, value, work),
  };
  return withDefaultModelKept(app, acpTransport(await requireAgent(app.config), host));
}

function changedBy(
  { config }: AppContext,
  act: { command: string } | { file: string },
  cwd: string,
): string[] {
  const project = config.invocation.cwd;
  // From a worktree, an absolute path can still reach the user's own copy of a file.
  const inWorkspace = (file: string): string =>
    isInside(project, file) && !isInside(cwd, file) ? join(cwd, pathFrom(project, file)) : file;
  return writesOf({ ...act, tool: "command" in act ? "Shell" : "Write", cwd }, config.paths.home)
    .flatMap(({ file, aliases }) => [file, ...aliases])
    .map(inWorkspace);
}
