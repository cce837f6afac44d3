// Runs one measurement in Chromium for benches/subjects/chromium.py, and prints its trials as a JSON
// array of [seconds, quality]. Usage: `node benches/chromium.js NAME ARGUMENT...`.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { waitUntilIdle } from "../scripts/local-site.js";
import { closeBrowserAndServer, loadDataset, navigateToRoute, runOnNewPage, server } from "./browser.js";

/** @typedef {import("@playwright/test").Page} Page */
/** @typedef {[number, number | null]} Trial */
/** @typedef {{name: string, seconds: number}[]} RequestLog */

// Values of `WorkerRequest::NAME` in src/worker.
const DETECT_REQUEST = "detect";
const LAYOUT_REQUESTS = ["build-scene", "step-layout"];

/**
 * Loads `inputs` into an Explore view with only a Louvain panel. Returns a handle to a log to which
 * every completed worker request is appended, during the load and afterwards.
 * @param {Page} page
 * @param {string[]} inputs
 */
async function openExploreView(page, inputs) {
  // With reduced motion the layout runs to completion without waiting for animation frames.
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.goto(`${server.url}#/explore?panel=louvain`);
  await waitUntilIdle(page, ".community-size-bar > *");
  const requestLog = await page.evaluateHandle((detectRequest) => {
    /** @type {RequestLog} */
    const log = [];
    const RENDER_DELAY_MS = 500;
    const postMessage = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (/** @type {[any, any]} */ ...args) {
      const [name, startTime] = [args[0].request_name, performance.now()];
      const handleResponse = (/** @type {MessageEvent} */ { data }) => {
        if (!data.Done) return;
        log.push({ name, seconds: (performance.now() - startTime) / 1000 });
        this.removeEventListener("message", handleResponse);
      };
      if (name) this.addEventListener("message", handleResponse);
      // Without a GPU, rendering the updated view would compete with the detector for the CPU.
      if (name === detectRequest) setTimeout(() => postMessage.apply(this, args), RENDER_DELAY_MS);
      else postMessage.apply(this, args);
    };
    return log;
  }, DETECT_REQUEST);
  await loadDataset(page, inputs);
  return requestLog;
}

/**
 * Returns a handle to the graphology library and to the graph of the edge list at `path`.
 * @param {Page} page
 * @param {string} path
 */
async function loadGraphologyGraph(page, path) {
  await page.addScriptTag({ path: join(import.meta.dirname, "graphology/node_modules/bundle.js") });
  return page.evaluateHandle((text) => {
    const library = Reflect.get(window, "graphology");
    const graph = new library.UndirectedGraph();
    for (const row of text.trim().split("\n")) graph.mergeEdge(...row.split("\t"));
    return { library, graph };
  }, readFileSync(path, "utf8"));
}

/** @type {Record<string, (page: Page, ...args: string[]) => Promise<Trial[]>>} */
const MEASUREMENTS = {
  async louvain(page, path, seedCount) {
    const requestLog = await openExploreView(page, [path]);
    const readTableValue = async (/** @type {string} */ label) =>
      Number(await page.getByRole("row", { name: new RegExp(`^${label}`) }).first().locator("td").last().innerText());
    /** @type {Trial[]} */
    const trials = [];
    for (let seed = 1; seed <= Number(seedCount); seed++) {
      await requestLog.evaluate((log) => (log.length = 0));
      await navigateToRoute(page, "explore", { seed: String(100 + seed) });
      await page.waitForFunction(
        ({ log, expectedName }) => log.some(({ name }) => name === expectedName),
        { log: requestLog, expectedName: DETECT_REQUEST },
        { polling: 200 },
      );
      await waitUntilIdle(page, ".community-size-bar > *");
      trials.push([await readTableValue("Seconds"), await readTableValue("Modularity")]);
    }
    return trials;
  },

  async "graphology-louvain"(page, path, seedCount) {
    return (await loadGraphologyGraph(page, path)).evaluate(({ library, graph }, trialCount) => {
      const computeModularity = (/** @type {Record<string, number>} */ labels) => {
        const internalEdges = graph.filterEdges((/** @type {any[]} */ ...[, , a, b]) => labels[a] === labels[b]);
        /** @type {number[]} */
        const volumeFractions = [];
        for (const [node, label] of Object.entries(labels)) {
          volumeFractions[label] = (volumeFractions[label] ?? 0) + graph.degree(node) / (2 * graph.size);
        }
        return volumeFractions.reduce((sum, fraction) => sum - fraction * fraction, internalEdges.length / graph.size);
      };
      // The first run is a JIT warm-up and is discarded, as commlab's first run is.
      const trials = Array.from({ length: trialCount + 1 }, () => {
        const startTime = performance.now();
        const labels = library.louvain(graph, { getEdgeWeight: null });
        const seconds = (performance.now() - startTime) / 1000;
        return /** @type {Trial} */ ([seconds, computeModularity(labels)]);
      });
      return trials.slice(1);
    }, Number(seedCount));
  },

  async layout(page, path) {
    const requestLog = await (await openExploreView(page, [path])).jsonValue();
    const requests = requestLog.filter(({ name }) => LAYOUT_REQUESTS.includes(name));
    if (!LAYOUT_REQUESTS.every((name) => requests.some((request) => request.name === name))) {
      throw new Error(`expected the worker requests ${LAYOUT_REQUESTS}, found ${JSON.stringify(requestLog)}`);
    }
    return [[requests.reduce((sum, { seconds }) => sum + seconds, 0), null]];
  },

  async "graphology-layout"(page, path) {
    return (await loadGraphologyGraph(page, path)).evaluate(({ library, graph }) => {
      const width = 28 * Math.sqrt(graph.order + 2 * graph.size);
      graph.updateEachNodeAttributes(() => ({ x: width * (Math.random() - 0.5), y: width * (Math.random() - 0.5) }));
      // The iteration count and settings of src/layout/force.rs for 5,000 nodes or more.
      const settings = { ...library.forceAtlas2.inferSettings(graph), slowDown: 2, barnesHutTheta: 1.4 };
      const startTime = performance.now();
      library.forceAtlas2(graph, { iterations: 200, settings });
      return [/** @type {Trial} */ ([(performance.now() - startTime) / 1000, null])];
    });
  },

  async compare(page, task, ...inputs) {
    await openExploreView(page, inputs);
    await navigateToRoute(page, "compare", { task });
    const runButton = page.locator(".run-status button").filter({ hasText: "Run" });
    await runButton.waitFor();
    const startTime = performance.now();
    await runButton.click();
    await waitUntilIdle(page, ".verdict");
    return [[(performance.now() - startTime) / 1000, null]];
  },
};

const [measurementName, ...args] = process.argv.slice(2);
try {
  console.log(JSON.stringify(await runOnNewPage((page) => MEASUREMENTS[measurementName](page, ...args))));
} finally {
  await closeBrowserAndServer();
}
