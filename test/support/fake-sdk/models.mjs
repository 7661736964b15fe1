import { readFileSync } from "node:fs";

const ID = /^(.+?)(-thinking)?(?:-(none|minimal|low|medium|high|xhigh|extra-high|max))?(-thinking)?(-fast)?$/;

const variants = readFileSync(new URL("../../../cursor-models.tsv", import.meta.url), "utf8")
  .split("\n")
  .filter(Boolean)
  .map((line) => {
    const [cliId, family, early, effort, late, fast] = ID.exec(line.split("\t")[0]);
    const id = family === "auto" ? "default" : family.replace(/^cursor-/, "");
    const effortName = id.startsWith("gpt") ? "reasoning" : "effort";
    const switches = { thinking: String(Boolean(early ?? late)), fast: String(Boolean(fast)) };
    return { cliId, id, values: { ...(effort && { [effortName]: effort }), ...switches } };
  });

/** The shipped catalogue as the SDK would list it: families with parameters. */
export function listModels() {
  return [...new Set(variants.map(({ id }) => id))].map((id) => {
    const own = variants.filter((variant) => variant.id === id).map(({ values }) => values);
    const parameters = [...new Set(own.flatMap(Object.keys))].map((name) => ({
      id: name,
      values: [...new Set(own.flatMap((values) => values[name] ?? []))].map((value) => ({ value })),
    }));
    return { id, displayName: id, parameters };
  });
}

export function cliIdOf({ id, params }) {
  const given = Object.fromEntries(params.map((param) => [param.id, param.value]));
  const matches = ({ values }) => Object.keys({ ...values, ...given }).every((k) => values[k] === given[k]);
  return variants.find((variant) => variant.id === id && matches(variant))?.cliId;
}
