import { refreshCatalogue } from "../agent/catalogue-refresh.ts";
import { contextOf, JOB_VARIABLE } from "../app/context.ts";
import { warmUp } from "../classify/ollama-stage.ts";
import { invocation, warner } from "../cli/session.ts";
import { loadConfig } from "../config/config.ts";
import type { Job } from "../config/context.ts";
import { classifierEndpoint } from "../config/context.ts";
import type { Invocation } from "../config/locations.ts";
import { judge } from "../learn/judge.ts";
import type { JudgeCase } from "../learn/sample.ts";

const { job, flags }: { job: Job; flags: Invocation["flags"] } = JSON.parse(process.env[JOB_VARIABLE] ?? "");
const config = await loadConfig(invocation(flags));

if (job.name === "warm-up") await warmUp(classifierEndpoint(config.options), config.settings.ladders.buckets);
if (job.name === "refresh") await refreshCatalogue(config);
if (job.name === "judge") await judge(contextOf(config, warner("judge")), job.case as JudgeCase);
