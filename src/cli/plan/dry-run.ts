import { acpArguments } from "../../agent/acp/arguments.ts";
import { printArguments } from "../../agent/print-transport.ts";
import type { AgentRequest } from "../../agent/transport.ts";
import { trustsProject } from "../../app/consent.ts";
import type { AppContext } from "../../config/context.ts";
import type { Options } from "../../config/options.ts";
import type { Plan } from "../../plan/plan.ts";
import { vocabularyOf } from "../../plan/planner.ts";
import { accessOf } from "../../run/plan-schedule.ts";
import { redact, redactKnown } from "../../system/redact.ts";
import { quote } from "../../system/shell.ts";
import { print, printJson } from "../output.ts";

/** What an attempt would start. A transport that has no command gives its name instead. */
function commandOf(
  { transport, agent_bin = "cursor-agent" }: Options,
  request: Pick<AgentRequest, "model" | "access" | "trusted" | "args">,
): string {
  // Quoting can change a value, so known ones are masked before it.
  const line = (args: string[]): string => redact([agent_bin, ...args].map(redactKnown).map(quote).join(" "));
  if (transport === "print") return line(printArguments(request));
  return `${transport === "acp" ? line(acpArguments(request)) : transport} # model ${request.model}`;
}

export function dryRun(
  app: AppContext,
  plan: Plan,
  id: string,
  { json, agentArgs }: { json: boolean; agentArgs: string[] },
): void {
  const { roles } = vocabularyOf(app);
  const trusted = trustsProject(app, agentArgs);
  const tasks = plan.tasks.map((task) => {
    const request = {
      model: task.model,
      access: accessOf({ roles, app }, task),
      trusted,
      args: agentArgs,
    };
    const command = commandOf(app.config.options, request);
    return { task, command };
  });
  if (!json) {
    print(
      ...tasks.map(
        ({ task, command }) =>
          `[${task.id}] [dry-run] would run: ${command} <desc len=${task.description.length}>`,
      ),
    );
    return;
  }
  const results = tasks.map(({ task, command }) => ({
    id: task.id,
    status: "skipped",
    model: task.model,
    attempts: 0,
    cost_usd: 0,
    command,
  }));
  printJson({ run_id: id, status: "skipped", dry_run: true, cost_usd: 0, tasks: results }, 0);
}
