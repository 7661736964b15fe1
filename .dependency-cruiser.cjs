/** Each folder of src/ may import only from those before it. That holds for types too. */
const LAYERS = [
  "system",
  "models",
  "ollama",
  "workspace",
  "classify",
  "config",
  "agent",
  "turn",
  "learn",
  "plan",
  "run",
  "report",
  "replay",
  "gate",
  "doctor",
  "setup",
  "stats",
  "traffic",
  "app",
  "proxy",
];
/** Each may import any layer, and none of the others. Only `bin` puts them together. */
const FRONT_ENDS = ["cli", "mcp", "library"];

const importsOnly = (folder, allowed) => ({
  name: `${folder}-imports`,
  severity: "error",
  from: { path: `^src/${folder}/` },
  to: { path: "^src/[^/]+/", pathNot: `^src/(${[folder, ...allowed].join("|")})/` },
});

const onlyUserOf = (library, folder) => ({
  name: `${library}-stays-in-${folder}`,
  severity: "error",
  from: { pathNot: `^src/${folder}/` },
  to: { path: `node_modules/${library}/` },
});

module.exports = {
  forbidden: [
    ...LAYERS.map((folder, index) => importsOnly(folder, LAYERS.slice(0, index))),
    ...FRONT_ENDS.map((folder) => importsOnly(folder, LAYERS)),
    onlyUserOf("ollama", "ollama"),
    onlyUserOf("commander", "cli"),
    {
      name: "only-the-cli-asks-questions",
      severity: "error",
      from: { pathNot: "^src/cli/" },
      to: { path: "^(node:)?(readline|tty)" },
    },
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    { name: "resolvable", severity: "error", from: {}, to: { couldNotResolve: true } },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsConfig: { fileName: "tsconfig.json" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
