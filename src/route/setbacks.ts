import { afterLesson, lessonOf, storeLesson } from "../models/lessons.ts";
import type { Market } from "../models/market.ts";
import { errorMessage } from "../system/problem.ts";
import { refreshCatalogue } from "./refresh.ts";
import type { Router } from "./router.ts";

/** Records what a failure says about a model, and gives the market to choose the next one from. */
export async function learnFromFailure(
  router: Router,
  market: Market,
  model: string,
  failure: { kind: string; message: string },
): Promise<Market> {
  const lesson = lessonOf(market, model, failure);
  if (!lesson) return market;
  const { health } = router.config.paths;
  await storeLesson(health, lesson).catch((error) =>
    router.warn(`${health} is not updated: ${errorMessage(error)}`),
  );
  const catalogue =
    failure.kind === "unknown-model"
      ? await refreshCatalogue(router.config).catch(() => undefined)
      : undefined;
  return afterLesson({ ...market, catalogue: catalogue?.catalogue ?? market.catalogue }, lesson);
}
