// Starts a worker. The build's name in each address keeps a cache from serving another build's files.
const query = new URL(import.meta.url).searchParams;
const name = ["worker", "gpu_worker", "helper"].find((known) => known === query.get("name"));
const build = encodeURIComponent(query.get("build"));
// Running out of memory in an asynchronous task raises no error event.
addEventListener("unhandledrejection", ({ reason }) => reason instanceof WebAssembly.RuntimeError && postMessage(String(reason)));
try {
  const { default: start } = await import(`./${name}.js?build=${build}`);
  await start({ module_or_path: `./${name}_bg.wasm?build=${build}` });
} catch (error) {
  postMessage(String(error));
}
