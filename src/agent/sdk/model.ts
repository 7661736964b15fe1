import type { ModelListItem, ModelSelection } from "@cursor/sdk";
import { familyKey, parseModelId } from "../../models/figures.ts";
import type { Failure } from "../failure.ts";

/** The CLI has an id for each variant. The SDK has one for each family, with parameters. */
export function selectModel(id: string, offered: ModelListItem[]): ModelSelection | Failure {
  const named = (name: string): ModelListItem | undefined =>
    offered.find((model) => [model.id, ...(model.aliases ?? [])].some((own) => keyOf(own) === keyOf(name)));
  const { family, effort, thinking, fast } = parseModelId(id, (name) =>
    offered.some((model) => keyOf(model.id) === keyOf(name)),
  );
  const model = named(family);
  const refusal: Failure = {
    kind: "unusable-model",
    code: "not-offered",
    message: `${id} is not offered by the SDK`,
  };
  if (!model) return refusal;

  // Switches are set even when off, since Cursor's default may be the dearer variant.
  const wishes: [name: RegExp, value: string | undefined][] = [
    [/effort|reasoning/, effort],
    [/^thinking$/, String(thinking)],
    [/^fast$/, String(fast)],
  ];
  const params: ModelSelection["params"] = [];
  for (const [name, wanted] of wishes) {
    const parameter = model.parameters?.find((candidate) => name.test(candidate.id));
    const value = parameter?.values.find(({ value }) => value.replace("extra-high", "xhigh") === wanted);
    if (parameter && value) params.push({ id: parameter.id, value: value.value });
    else if (wanted && wanted !== "false") return refusal;
  }
  return { id: model.id, params };
}

function keyOf(family: string): string {
  return familyKey(family === "default" ? "auto" : family);
}
