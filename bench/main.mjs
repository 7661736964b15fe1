// Every figure is a ratio within this run. Name benchmarks to run only those: npm run bench -- wrapper
const BENCHMARKS = ["wrapper", "proxy", "scheduler", "isolation", "growth", "stats", "learn", "ollama"];

const wanted = process.argv.length > 2 ? process.argv.slice(2) : BENCHMARKS;
for (const name of wanted) {
  if (!BENCHMARKS.includes(name))
    throw new Error(`There is no benchmark ${name}; use one of ${BENCHMARKS.join(", ")}`);
  await (await import(`./${name}.mjs`)).default();
}
