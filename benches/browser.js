// Serves the site in dist/ and launches Chromium, for the browser benchmarks.
import { join } from "node:path";

import { ROOT, launchBrowser, serveDirectory, waitUntilIdle } from "../scripts/local-site.js";

/** @typedef {import("@playwright/test").Page} Page */

export const DIST_DIRECTORY = join(ROOT, "dist");
export const [server, browser] = [await serveDirectory(DIST_DIRECTORY), await launchBrowser()];

/**
 * Runs `measure` on a new page with an empty cache and `navigator.hardwareConcurrency` set to 2.
 * @template T
 * @param {(page: Page) => Promise<T>} measure
 */
export async function runOnNewPage(measure) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, serviceWorkers: "block" });
  page.setDefaultTimeout(0);
  await page.addInitScript(() => Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 }));
  const result = await measure(page);
  await page.close();
  return result;
}

/**
 * Loads a dataset into an idle Explore view, and waits until the view is idle again.
 * @param {Page} page
 * @param {string[]} inputs File paths, or a single `sample:NAME`.
 */
export async function loadDataset(page, inputs) {
  if (inputs[0].startsWith("sample:")) {
    await navigateToRoute(page, "explore", { data: inputs[0] });
  } else {
    await page.locator(".data > header button").click();
    await page.locator(".segmented-control button").last().click();
    await page.locator("input[multiple]").setInputFiles(inputs);
    await page.waitForURL(/data=local:/);
  }
  await waitUntilIdle(page, ".page:has(.data :is(.tag, .button-link)) .community-size-bar > *");
}

/**
 * Navigates to `route`, with `parameters` merged into the current query string.
 * @param {Page} page
 * @param {string} route
 * @param {Record<string, string>} parameters
 */
export async function navigateToRoute(page, route, parameters) {
  const query = new URLSearchParams(page.url().split("?")[1]);
  for (const [key, value] of Object.entries(parameters)) query.set(key, value);
  await page.goto(`${server.url}#/${route}?${query}`);
}

export async function closeBrowserAndServer() {
  await browser.close();
  await server.stop();
}
