import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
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

const commonJs = {
  ...shared,
  format: "cjs",
  define: { ...shared.define, "import.meta.dirname": "__dirname" },
};

rmSync(dist, { recursive: true, force: true });
const onDemand = {};
await Promise.all([
  ...Object.entries(manifest.bin).map(([name, file]) =>
    build({ ...commonJs, entryPoints: [`src/bin/${name}.ts`], outfile: join(root, file) }),
  ),
  build({
    ...commonJs,
    entryPoints: ["src/bin/traffic-preload.ts"],
    // The agent's commands inherit it, and any Node that they run must at least parse it.
    target: "node12",
    outfile: join(dist, "traffic-preload.cjs"),
  }),
  buildScript("commands", {
    entryPoints: ["src/bin/commands.ts"],
    // Only the chat needs them, and every command would read their megabytes.
    external: ["marked", "marked-terminal"],
  }),
  buildScript("wrapper", {
    entryPoints: ["src/cli/wrapper/wrap.ts"],
    plugins: [{ name: "on-demand", setup: leaveOutDynamicImports }],
    // Only a broken JSON file needs it.
    external: ["jsonc-parser"],
    alias: {},
  }).then(buildModules),
]);
// CommonJS starts sooner.
writeFileSync(join(dist, "package.json"), '{ "type": "commonjs" }\n');
const library = readFileSync(join(root, "src/library/index.ts"), "utf8");
writeFileSync(join(dist, "index.d.mts"), typescript.transpileDeclaration(library, {}).outputText);
await import(pathToFileURL(join(dist, "precompile.mjs")));
rmSync(join(dist, "precompile.mjs"));
await Promise.all(["wrapper", "commands"].map(saveBytecode));

/** One script, which `src/bin/load-script.ts` starts from bytecode, sooner than any module. */
async function buildScript(name, options) {
  const { outputFiles } = await build({ ...commonJs, minify: true, write: false, ...options });
  const body = outputFiles[0].text.replace(/(?<![\w$."'`])import\(/g, "__import(");
  const source = `(function (require, __dirname, __import, module) {\n${body}\nreturn module.exports;\n})`;
  mkdirSync(dist, { recursive: true });
  writeFileSync(join(dist, `${name}.js`), source);
}

/** Whatever the wrapper loads with `import()` stays out of its script. */
function leaveOutDynamicImports({ onResolve }) {
  onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
    if (kind !== "dynamic-import") return undefined;
    const file = resolve(resolveDir, path);
    const name = relative(join(root, "src"), file).replace(/\.ts$/, "").replace(/[\\/]/g, "-");
    onDemand[name] = file;
    return { path: `./${name}.mjs`, external: true };
  });
}

function buildModules() {
  return build({
    ...shared,
    entryPoints: {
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
    outExtension: { ".js": ".mjs" },
  });
}

/** Compiled settings are keyed by it, so that no release reads another's. */
function sourceDigest() {
  const sources = readdirSync(join(root, "src"), { recursive: true }).filter((name) => name.endsWith(".ts"));
  const hash = createHash("sha256");
  for (const name of [...sources.sort(), "../models.yaml", "../figures.yaml", "../fastpath.yaml"]) {
    hash.update(readFileSync(join(root, "src", name)));
  }
  return hash.digest("hex").slice(0, 16);
}

async function saveBytecode(name) {
  const home = mkdtempSync(join(tmpdir(), "cursor-auto-build-"));
  const args = [join(root, "scripts/warm-bytecode.mjs"), join(dist, name)];
  await promisify(execFile)(process.execPath, args, {
    cwd: home,
    env: { HOME: home, USERPROFILE: home },
  }).catch(({ stderr }) => console.warn(`${name} has no bytecode, so it starts more slowly: ${stderr}`));
  rmSync(home, { recursive: true });
}
