/** What each folder of src/ may import at run time. Types may come from whichever folder owns them. */
const MAY_IMPORT = {
  system: [],
  models: ["system"],
  ollama: ["system"],
  agent: ["system", "models", "workspace"],
  classify: ["system", "models", "ollama"],
  config: ["system", "models", "classify"],
  route: ["system", "models", "classify", "config", "agent"],
  plan: ["system", "models", "classify", "config", "ollama", "route"],
  schedule: ["agent"],
  learn: ["system", "models", "classify", "config", "ollama", "route"],
  workspace: ["system"],
  report: ["system"],
  run: [
    "system",
    "models",
    "classify",
    "config",
    "agent",
    "route",
    "plan",
    "learn",
    "schedule",
    "workspace",
    "report",
  ],
  stats: ["system", "models", "learn", "plan", "run", "report"],
  replay: ["system", "models", "config", "agent", "plan", "run"],
  mcp: ["models", "route", "plan", "run"],
  traffic: ["system", "models", "agent"],
  gate: ["system", "config", "plan", "run"],
  doctor: ["system", "config", "agent", "ollama", "gate"],
};

const onlyUserOf = (library, folder) => ({
  name: `${library}-stays-in-${folder}`,
  severity: "error",
  from: { pathNot: `^src/${folder}/` },
  to: { path: `node_modules/${library}/` },
});

module.exports = {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
      name: `${folder}-imports`,
      severity: "error",
      from: { path: `^src/${folder}/` },
      to: { path: "^src/[^/]+/", pathNot: `^src/(${[folder, ...allowed].join("|")})/` },
    })),
    onlyUserOf("execa", "system"),
    onlyUserOf("ollama", "ollama"),
    onlyUserOf("commander", "cli"),
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["dynamic-import"] } },
    },
    { name: "resolvable", severity: "error", from: {}, to: { couldNotResolve: true } },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
