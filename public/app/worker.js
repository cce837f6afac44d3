// Initializes a worker. The first message names its WebAssembly module, and may include the
// compiled module.

/** @param {MessageEvent<{program: string, module?: WebAssembly.Module}>} event */
async function startWorker({ data: { program, module } }) {
  const { default: init } = await import(`./${program}.js`);
  await init({ module_or_path: module });
}

// Unlike a reported error, an unhandled rejection does not reach the main thread.
addEventListener("message", (event) => startWorker(event).catch(reportError), { once: true });
