import type { ModelListItem, ModelSelection } from "@cursor/sdk";
import type { Failure } from "../failure.ts";
import { keyOf, notOffered, plainValue, SETTINGS, settingOf, wantedBy } from "../variant.ts";

/** The family and parameters that are exactly this catalogue id. */
export function selectModel(id: string, offered: ModelListItem[]): ModelSelection | Failure {
  const families = offered.map((model) => model.id);
  const wanted = wantedBy(id, families);
  const model = offered.find(({ id, aliases = [] }) => [id, ...aliases].map(keyOf).includes(wanted.family));
  if (!model) return notOffered(id, "by the SDK", families);
  const params: ModelSelection["params"] = [];
  for (const setting of SETTINGS) {
    const parameter = model.parameters?.find(({ id }) => settingOf(id) === setting);
    const value = parameter?.values.find(({ value }) => plainValue(value) === wanted[setting])?.value;
    if (parameter && value) params.push({ id: parameter.id, value });
    else if ((wanted[setting] ?? "false") !== "false")
      return notOffered(id, "by the SDK", [`${model.id} only with another ${setting} setting`]);
  }
  return { id: model.id, params };
}
