// One script, in which each command's code is set up only when it runs.

export async function cursorAuto(args: string[]): Promise<void> {
  const { runCursorAuto } = await import("../cli/cursor-auto.ts");
  return runCursorAuto(args, async (openContext, warn) =>
    (await import("../mcp/server.ts")).serveMcp({ cwd: process.cwd(), openContext, warn }),
  );
}

export async function cursorAutoPlan(args: string[]): Promise<void> {
  const { runProgram } = await import("../cli/command-line.ts");
  const { planProgram } = await import("../cli/cursor-auto-plan.ts");
  return runProgram(planProgram(args), args);
}

export async function cursorAgentLogged(args: string[]): Promise<void> {
  process.exitCode = await (await import("../cli/traffic/run-logged.ts")).runLogged(args);
}
