// Measures the web app in dist/ in Chromium, and prints a Markdown table. The dataset is Ciao if
// COMMLAB_DATA is set, and otherwise a synthetic graph of similar size.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { waitUntilIdle } from "../scripts/local-site.js";
import { DIST_DIRECTORY, closeBrowserAndServer, loadDataset, runOnNewPage, server } from "./browser.js";

/** @typedef {import("@playwright/test").Page} Page */

/** @param {number[]} values */
const computeMedian = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @type {(label: string, value: number, unit: string, target?: string) => void} */
const printRow = (label, value, unit, target = "") =>
  console.log(`| ${label} | ${Number(value.toPrecision(3))} ${unit} | ${target} |`);

function measureDownloadSize() {
  const appDirectory = join(DIST_DIRECTORY, readdirSync(DIST_DIRECTORY).filter((name) => name.startsWith("app-"))[0]);
  const fileNames = readdirSync(appDirectory).filter((name) => !/^(engine|math)/.test(name));
  const paths = [join(DIST_DIRECTORY, "index.html"), ...fileNames.map((name) => join(appDirectory, name))];
  const byteCount = paths.reduce((sum, path) => sum + gzipSync(readFileSync(path)).length, 0);
  printRow("Download before the first result, gzipped", byteCount / 1000, "kB", "1,000 kB");
}

/** @param {Page} page */
async function measureFirstResult(page) {
  await page.goto(server.url, { waitUntil: "commit" });
  const renderTime = await page.waitForFunction(
    () => document.querySelector(".panel:has(.community-size-bar > *) .viewport:not(.empty)") && performance.now(),
  );
  return Number(await renderTime.jsonValue());
}

/** @param {Page} page */
async function measureComparison(page) {
  const dataDirectory = process.env.COMMLAB_DATA;
  const datasetName = dataDirectory ? "Ciao" : "a synthetic graph";
  await page.goto(server.url);
  await waitUntilIdle(page, ".community-size-bar > *");
  const longestTask = await page.evaluateHandle(() => {
    const longest = { duration: 0 };
    new PerformanceObserver((tasks) => {
      longest.duration = Math.max(longest.duration, ...tasks.getEntries().map((task) => task.duration));
    }).observe({ type: "longtask" });
    return longest;
  });
  /** @type {(label: string, runStage: () => Promise<unknown>) => Promise<void>} */
  const measureStage = async (label, runStage) => {
    const startTime = performance.now();
    await runStage();
    printRow(label, (performance.now() - startTime) / 1000, "s");
    const duration = await longestTask.evaluate((longest) => [longest.duration, (longest.duration = 0)][0]);
    printRow("Longest main-thread task in that stage (0: none over 50 ms)", duration, "ms", "100 ms");
  };

  const inputs = dataDirectory
    ? ["trustnetwork.mat", "rating.mat"].map((name) => join(dataDirectory, "ciao", name))
    : ["sample:social-ratings:nodes=7400,degree=23,ratings=38"];
  await measureStage(`Load ${datasetName}, run two detectors, compute the layout`, () => loadDataset(page, inputs));

  await page.getByRole("navigation").getByRole("link", { name: "Compare" }).click();
  const runButton = page.locator(".run-status button");
  await runButton.filter({ hasText: "Run" }).click();
  await page.locator(".run-status progress").waitFor();
  await page.waitForTimeout(300);
  const cancelLatency = await runButton.evaluate(async (/** @type {HTMLElement} */ button) => {
    const startTime = performance.now();
    button.click();
    do await new Promise(requestAnimationFrame);
    while (button.textContent !== "Resume");
    return performance.now() - startTime;
  });
  printRow("Cancel, until the view updates and worker termination is requested", cancelLatency, "ms", "200 ms");

  await page.locator(".seed button:not(.help)").click();
  await runButton.filter({ hasText: "Run" }).click();
  await measureStage("Compare five detectors on trust prediction", () => waitUntilIdle(page, ".verdict"));
}

/** @param {Page} page */
async function measureFrameTime(page) {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.goto(`${server.url}#/explore?data=sample:planted:nodes=25000,degree=34&panel=louvain`);
  await waitUntilIdle(page, ".community-size-bar > *");
  const frameTimes = await page.locator(".canvas-stack").evaluate(async (graphView) => {
    const durations = [];
    for (let frame = 0; frame < 30; frame++) {
      await new Promise(requestAnimationFrame);
      const startTime = performance.now();
      graphView.dispatchEvent(new KeyboardEvent("keydown", { key: frame % 2 ? "-" : "+", bubbles: true }));
      // Rendering runs in microtasks, which all complete before these 50 do.
      for (let index = 0; index < 50; index++) await Promise.resolve();
      durations.push(performance.now() - startTime);
    }
    return durations;
  });
  const graphSize = (await page.locator(".counts").innerText()).split(", ").slice(0, 2).join(" and ");
  const renderer = await page.locator("canvas").first().getAttribute("data-renderer");
  printRow(`Script time per frame, ${graphSize} (${renderer}), median`, computeMedian(frameTimes), "ms", "8 ms");
}

/** @param {Page} page */
async function measureLesson(page) {
  await page.goto(`${server.url}#/learn/louvain`, { waitUntil: "commit" });
  const renderTime = await page.waitForFunction(
    () => document.querySelector(".lesson-figure") && !document.querySelector('[aria-busy="true"]') && performance.now(),
  );
  printRow("Time to render all figures of a lesson", Number(await renderTime.jsonValue()), "ms");
  const stepTimes = await page.locator(".lesson-figure:has(.player)").evaluate(async (figure) => {
    const durations = [];
    for (let step = 0; step < 15; step++) {
      const startTime = performance.now();
      /** @type {HTMLElement} */ (figure.querySelector(".forward")).click();
      await new Promise((resolve) => new MutationObserver(resolve).observe(figure.querySelector(".figure-description") ?? figure, {
        subtree: true, childList: true, characterData: true,
      }));
      durations.push(performance.now() - startTime);
    }
    return durations;
  });
  printRow("One step of Louvain in a lesson, median", computeMedian(stepTimes), "ms");
}

console.log("| Measurement | Result | Target |\n|---|--:|--:|");
measureDownloadSize();
const firstResultTimes = [];
for (let run = 0; run < 5; run++) firstResultTimes.push(await runOnNewPage(measureFirstResult));
printRow("Time to the first result, median of 5", computeMedian(firstResultTimes), "ms", "1,000 ms");
await runOnNewPage(measureComparison);
await runOnNewPage(measureFrameTime);
await runOnNewPage(measureLesson);
await closeBrowserAndServer();
