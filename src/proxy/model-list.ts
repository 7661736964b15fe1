// A session's list of models, as the agent gives it and as the client is shown it. It is pure.
import type { SessionConfigOption } from "@agentclientprotocol/sdk";
import { isParameter, optionOf, type Selection, valuesOf } from "../agent/acp/model-value.ts";
import { ROUTER_MODEL } from "../agent/arguments.ts";
import { isObject, type JsonObject } from "../system/json.ts";
import { objectIn } from "./peer.ts";

const NAME = "Auto (local router)";
const ENTRY = {
  value: ROUTER_MODEL,
  name: NAME,
  description: "Picks a model for each turn, on this machine",
};

/** The config options in a result or an update, if they offer a model. */
export function optionsIn({ configOptions }: JsonObject): SessionConfigOption[] | undefined {
  const options = (
    Array.isArray(configOptions) ? configOptions.filter(isOption) : []
  ) as SessionConfigOption[];
  return valuesOf(optionOf(options, "model")).length > 0 ? options : undefined;
}

/** The older `models` field, which goes with `session/set_model`, in the shape of the newer one. */
export function legacyOptionsIn({ models }: JsonObject): SessionConfigOption[] | undefined {
  const { availableModels, currentModelId } = objectIn(models);
  if (!Array.isArray(availableModels)) return undefined;
  const options = availableModels.map((model) => ({ value: objectIn(model).modelId, name: "" }));
  return optionsIn({
    configOptions: [{ id: "model", type: "select", currentValue: currentModelId, options }],
  });
}

/** A result or an update with `router` among its models, and the session's own choice selected. */
export function withRouter(fields: JsonObject, pin: Selection | undefined): JsonObject {
  const shown = { ...fields };
  const currentValue = pin?.value ?? ROUTER_MODEL;
  if (legacyOptionsIn(fields)) {
    const models = objectIn(fields.models);
    const availableModels = [{ modelId: ROUTER_MODEL, name: NAME }, ...(models.availableModels as unknown[])];
    shown.models = { ...models, currentModelId: currentValue, availableModels };
  }
  const picker = optionOf(optionsIn(fields) ?? [], "model");
  if (picker?.type !== "select") return shown;
  const isGrouped = picker.options.some((entry) => "options" in entry);
  const entry = isGrouped ? { group: ROUTER_MODEL, name: "Router", options: [ENTRY] } : ENTRY;
  shown.configOptions = (fields.configOptions as SessionConfigOption[]).flatMap((option): unknown[] => {
    if (option === picker) return [{ ...picker, currentValue, options: [entry, ...picker.options] }];
    if (!isOption(option) || !isParameter(option)) return [option];
    // Otherwise they are the router's to set, or those of another session's model.
    if (picker.currentValue !== currentValue) return [];
    const chosen = pin?.parameters?.find(({ configId }) => configId === option.id);
    return [chosen ? { ...option, currentValue: chosen.value } : option];
  });
  return shown;
}

function isOption(option: unknown): boolean {
  if (!isObject(option) || typeof option.id !== "string") return false;
  const isEntry = (entry: unknown): boolean =>
    isObject(entry) &&
    ("options" in entry
      ? Array.isArray(entry.options) && entry.options.every(isEntry)
      : typeof entry.value === "string");
  return option.type !== "select" || isEntry(option);
}
