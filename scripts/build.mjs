import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild";
import typescript from "typescript";

const root = resolve(import.meta.dirname, "..");
const dist = join(root, "dist");
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

const shared = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20.20",
  logLevel: "warning",
  // Its main file is UMD, whose imports a bundler cannot follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  define: { BUILD_ID: JSON.stringify(sourceDigest()), PACKAGE_VERSION: JSON.stringify(manifest.version) },
};

rmSync(dist, { recursive: true, force: true });
const onDemand = await buildWrapper();
await build({
  ...shared,
  entryPoints: {
    "cursor-agent-logged": "src/bin/cursor-agent-logged.ts",
    "cursor-auto": "src/bin/cursor-auto.ts",
    "cursor-auto-plan": "src/bin/cursor-auto-plan.ts",
    index: "src/library/index.ts",
    background: "src/bin/background.ts",
    "sdk-worker": "src/bin/sdk-worker.ts",
    precompile: "src/bin/precompile.ts",
    ...onDemand,
  },
  format: "esm",
  // Packages are bundled too, since loading their hundreds of files takes longer than most commands.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  splitting: true,
  outdir: dist,
});
await build({
  ...shared,
  entryPoints: ["src/bin/traffic-preload.ts"],
  format: "cjs",
  // The agent's commands inherit it, and any Node that they run must at least parse it.
  target: "node12",
  outfile: join(dist, "traffic-preload.cjs"),
});
const library = readFileSync(join(root, "src/library/index.ts"), "utf8");
writeFileSync(join(dist, "index.d.ts"), typescript.transpileDeclaration(library, {}).outputText);
await import(pathToFileURL(join(dist, "precompile.js")));
rmSync(join(dist, "precompile.js"));

/**
 * The wrapper is one script with its bytecode, which starts sooner than any ES module. Whatever it
 * loads with `import()` stays out of that script, and is returned to be built with the other commands.
 */
async function buildWrapper() {
  const entries = {};
  const leaveOutDynamicImports = ({ onResolve }) =>
    onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
      if (kind !== "dynamic-import") return undefined;
      const file = resolve(resolveDir, path);
      const name = relative(join(root, "src"), file).replace(/\.ts$/, "").replace(/[\\/]/g, "-");
      entries[name] = file;
      return { path: `./${name}.js`, external: true };
    });
  const commonJs = {
    ...shared,
    format: "cjs",
    // Only a broken JSON file needs it.
    external: ["jsonc-parser"],
    alias: {},
    define: { ...shared.define, "import.meta.dirname": "__dirname" },
  };
  await build({
    ...commonJs,
    entryPoints: ["src/bin/cursor-auto-router.ts"],
    outfile: join(dist, "cursor-auto-router.cjs"),
  });
  const { outputFiles } = await build({
    ...commonJs,
    entryPoints: ["src/cli/wrapper/wrap.ts"],
    plugins: [{ name: "on-demand", setup: leaveOutDynamicImports }],
    minify: true,
    write: false,
  });
  const body = outputFiles[0].text.replaceAll('import("./', '__import("./');
  const source = `(function (require, __dirname, __import, module) {\n${body}\nreturn module.exports;\n})`;
  writeFileSync(join(dist, "wrapper.js"), source);
  writeFileSync(
    join(dist, `wrapper.${process.platform}-${process.arch}-${process.version}`),
    compileEveryFunction(source),
  );
  return entries;
}

/** Compiled settings are keyed by it, so that no release reads another's. */
function sourceDigest() {
  const sources = readdirSync(join(root, "src"), { recursive: true }).filter((name) => name.endsWith(".ts"));
  const hash = createHash("sha256");
  for (const name of [...sources.sort(), "../models.yaml", "../figures.yaml"]) {
    hash.update(readFileSync(join(root, "src", name)));
  }
  return hash.digest("hex").slice(0, 16);
}

function compileEveryFunction(source) {
  setFlagsFromString("--no-lazy");
  const script = new Script(source);
  // Bytecode is accepted only under the flags in force when it is saved.
  setFlagsFromString("--lazy");
  return script.createCachedData();
}
