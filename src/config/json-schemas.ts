import * as z from "zod";
import { figuresSchema } from "./figures-file.ts";
import { modelsSchema } from "./models-file.ts";
import { OPTION_LIST } from "./options.ts";
import { roleSchema } from "./roles.ts";
import { ruleSchema, rulesSchema } from "./rules-file.ts";

/** The plain form of a file, for an editor. The readers forgive more, such as another letter case. */
export function jsonSchemaOf(schema: z.ZodType): object {
  return z.toJSONSchema(schema, { target: "draft-7", unrepresentable: "any" });
}

export function settingsJsonSchemas(): Record<string, object> {
  const options = OPTION_LIST.map(([key, { about, kind }]) => [key, { description: about, ...kind.json }]);
  return {
    settings: {
      ...jsonSchemaOf(z.strictObject({})),
      properties: { $schema: { type: "string" }, version: { const: 1 }, ...Object.fromEntries(options) },
    },
    models: jsonSchemaOf(modelsSchema),
    fastpath: jsonSchemaOf(rulesSchema(ruleSchema)),
    figures: jsonSchemaOf(figuresSchema),
    role: jsonSchemaOf(roleSchema),
  };
}
