import { warmUp } from "../../classify/ollama-stage.ts";
import { loadConfig } from "../../config/config.ts";
import { classifierEndpoint } from "../../config/endpoints.ts";
import type { Invocation } from "../../config/locations.ts";
import { judge } from "../../learn/judge.ts";
import { refreshCatalogue } from "../../route/refresh.ts";
import type { Job } from "../../route/router.ts";
import { invocation, JOB_VARIABLE, routerOf, warner } from "../session.ts";

const { job, flags }: { job: Job; flags: Invocation["flags"] } = JSON.parse(process.env[JOB_VARIABLE] ?? "");
const config = await loadConfig(invocation(flags));

if (job.name === "warm-up") await warmUp(classifierEndpoint(config.options), config.settings.ladders.buckets);
if (job.name === "refresh") await refreshCatalogue(config);
if (job.name === "judge") await judge(routerOf(config, warner("judge")), job.case);
