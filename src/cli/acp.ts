import type { AgentArguments } from "../agent/arguments.ts";
import type { AppContext } from "../config/context.ts";
import { serveProxy } from "../proxy/serve.ts";
import type { Program } from "../system/program.ts";
import { interruptible } from "./interrupt.ts";

/** How long a client that has left has to take our last output. */
const FLUSH_MS = 5000;

/** `cursor-auto-router acp`: the routing proxy, on stdio. */
export async function serveAcp(app: AppContext, agent: Program, args: AgentArguments): Promise<number> {
  const { stdin: input, stdout: output, stderr: errors } = process;
  const exitCode = await interruptible((signal) =>
    serveProxy(app, agent, args, { input, output, errors, signal }),
  );
  // A client that is still there may take as long as it likes.
  const leaveSoon = (): void => void setTimeout(() => process.exit(), FLUSH_MS).unref();
  if (input.readableEnded || process.exitCode) leaveSoon();
  input.once("end", leaveSoon);
  output.write("", () => input.destroy());
  return Number(process.exitCode ?? exitCode);
}
