// Shared fixtures and helpers. Each test runs on dist/ under a sub-path of a static file server, and
// fails on a console error or on a request to a URL that it did not allow.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";

import { test as base, expect } from "@playwright/test";
import axe from "axe-core";

import { ROOT, serveDirectory } from "../../scripts/local-site.js";

export { expect };

export const DIST = join(ROOT, "dist");

export const test = base.extend({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright infers a fixture's dependencies from it.
    async ({}, use) => {
      const directory = mkdtempSync(join(tmpdir(), "commlab-"));
      mkdirSync(join(directory, "some"));
      symlinkSync(DIST, join(directory, "some/sub path"));
      const server = await serveDirectory(directory);
      await use(`${server.url}some/sub%20path/`);
      await server.stop();
      rmSync(directory, { recursive: true });
    },
    { scope: "worker" },
  ],
  baseURL: ({ site }, use) => use(site),
  allowed: [
    async ({ context, site }, use) => {
      const allowed = { urlPrefixes: [site, "blob:", "data:"], errors: [] };
      const failures = [];
      context.on("weberror", (error) => failures.push(error.error().message));
      context.on("console", (message) => message.type() === "error" && failures.push(message.text()));
      context.on("dialog", (dialog) => failures.push(`dialog: ${dialog.message()}`));
      context.on("request", (request) => {
        const isAllowed = allowed.urlPrefixes.some((prefix) => request.url().startsWith(prefix));
        if (!isAllowed) failures.push(`request: ${request.url()}`);
      });
      await use(allowed);
      expect(failures.filter((failure) => !allowed.errors.some((error) => error.test(failure)))).toEqual([]);
    },
    { auto: true },
  ],
  /** An editable copy of the site, with its own server. */
  siteCopy: async ({ allowed }, use) => {
    const root = test.info().outputPath("server");
    cpSync(DIST, join(root, "lab"), { recursive: true });
    const server = await serveDirectory(root);
    allowed.urlPrefixes.push(server.url);
    const path = (name) => join(root, "lab", name);
    // The server compares modification times in seconds, and would return 304 after a quick edit.
    let modified = Date.now() / 1000;
    const write = (name, content) => {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), content);
      modified = Math.max(modified, Date.now() / 1000) + 2;
      utimesSync(path(name), modified, modified);
    };
    const edit = (name, transform) => write(name, transform(readFileSync(path(name), "utf8")));
    await use({ url: `${server.url}lab/`, stop: server.stop, path, write, edit });
    await server.stop();
  },
});

/** Runs the CLI with `args` and returns its standard output. */
export function runCli(args, options = {}) {
  const execOptions = { maxBuffer: 1 << 28, stdio: "pipe", ...options };
  return execFileSync(join(ROOT, "target/debug/commlab"), args, execOptions).toString();
}

export const runCliJson = (...args) => JSON.parse(runCli([...args, "--format", "json"]));

export const CATALOGUES = runCliJson("list");

/** Writes a file to the test's output directory and returns its path. */
export function writeTestFile(name, content) {
  const path = test.info().outputPath(name);
  writeFileSync(path, content);
  return path;
}

/** Returns the path of `file` under COMMLAB_DATA, or skips the test if that is unset. */
export function getRealDataPath(file) {
  test.skip(!process.env.COMMLAB_DATA, "needs COMMLAB_DATA");
  return join(process.env.COMMLAB_DATA, file);
}

/** Drops files on the page, as from a file manager. */
export async function dropFiles(page, ...files) {
  await expect(page.getByRole("navigation")).toBeVisible();
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  const dispatchDragEvent = (type) => session.send("Input.dispatchDragEvent", { type, x: 5, y: 5, data });
  // Retry, because the browser delivers no input before the first paint.
  await expect(async () => {
    await dispatchDragEvent("dragEnter");
    await dispatchDragEvent("dragOver");
    expect(await page.locator(".drop-overlay").isVisible()).toBe(true);
  }).toPass();
  await dispatchDragEvent("drop");
}

/** Drops files, and waits until they are the current dataset. */
export async function openFiles(page, ...files) {
  const previousUrl = page.url();
  await dropFiles(page, ...files);
  await expect(page).not.toHaveURL(previousUrl);
  await expect(page).toHaveURL(/data=local:/);
}

/** Navigates to `route` with the current query parameters overridden by `keys`. */
export async function setQueryParams(page, keys, route = page.url().match(/#\/(\w+)/)[1]) {
  const query = new URLSearchParams(page.url().split("?")[1]);
  for (const [key, value] of Object.entries(keys)) {
    query.delete(key);
    [value].flat().forEach((item) => query.append(key, item));
  }
  await page.goto(`${page.url().split("#")[0]}#/${route}?${query}`);
}

/** Waits until every panel shows its result and the layout has converged. */
export async function waitForLayout(page) {
  await expect(page.locator(".panel").first()).toBeVisible();
  const unfinished = '.panel[aria-busy="true"], .panel-layout progress, .panel-layout .viewport.empty';
  await expect(page.locator(unfinished)).toHaveCount(0);
}

/** Waits until every figure of a lesson has finished rendering. */
export async function waitForFigures(page) {
  await expect(page.locator(".lesson-figure").first()).toBeVisible();
  await expect(page.locator('.lesson-figure[aria-busy="true"]')).toHaveCount(0);
}

/** Asserts that axe reports no serious violation and that the page does not overflow horizontally. */
export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ["violations"] }));
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  expect(serious.map(({ id, nodes }) => [id, nodes[0].html])).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize().width);
}

export async function tabTo(target) {
  await expect(target).toBeVisible();
  for (let pressCount = 0; pressCount < 200; pressCount++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await target.page().keyboard.press("Tab");
  }
  throw new Error(`Tab never reaches ${target}`);
}

/** Activates a button or link with the keyboard only. */
export async function activateByKeyboard(target) {
  await tabTo(target);
  await target.page().keyboard.press("Enter");
}

/** Clicks `button` and returns the path, bytes and text of the download. */
export async function downloadFile(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  const path = test.info().outputPath(basename(download.suggestedFilename()));
  await download.saveAs(path);
  return { path, bytes: readFileSync(path), text: readFileSync(path, "utf8") };
}

/** Returns the download of `itemName` in the export menu of `subject`. */
export async function exportFile(page, subject, itemName) {
  await page.getByRole("button", { name: `Export ${subject}` }).first().click();
  return downloadFile(page, page.getByRole("button", { name: itemName }));
}

/** Returns the focused panel's communities as lists of node ids. */
export async function readCommunities(page) {
  await waitForLayout(page);
  const { text } = await exportFile(page, "the graph", "Communities as CDlib JSON");
  return JSON.parse(text).communities.map((members) => members.map(String));
}

export async function readResults(page) {
  await expect(page.locator(".verdict")).toBeVisible({ timeout: 540_000 });
  return JSON.parse((await exportFile(page, "the results", "Results as JSON")).text);
}

/** Asserts that the rows and verdicts are equal and that the mean scores agree to three decimals. */
export function expectSameScores(actual, expected) {
  const tolerance = 0.0005;
  expect(actual.data.hash).toBe(expected.data.hash);
  expect(actual.rows.map((row) => [row.id, row.error])).toEqual(expected.rows.map((row) => [row.id, null]));
  expect([actual.verdict.recommended, actual.verdict.helps]).toEqual([expected.verdict.recommended, expected.verdict.helps]);
  for (const [index, row] of expected.rows.entries()) {
    for (const [metric, { mean }] of Object.entries(row.metrics)) {
      const actualMean = actual.rows[index].metrics[metric].mean;
      if (mean === null) expect(actualMean).toBeNull();
      else expect(Math.abs(actualMean - mean), `${row.id} ${metric}`).toBeLessThanOrEqual(tolerance);
    }
  }
}

/** Moves the pointer in a spiral until it hovers over a node, and returns that position. */
export async function hoverOverNode(page, panel = page.locator(".panel").first()) {
  const box = await panel.locator(".canvas-stack").boundingBox();
  for (let step = 0; step < 2000; step++) {
    const x = box.x + box.width / 2 + Math.cos(step) * 4 * Math.sqrt(step);
    const y = box.y + box.height / 2 + Math.sin(step) * 4 * Math.sqrt(step);
    await page.mouse.move(x, y);
    if (await panel.locator(".node-hovered").count()) return { x, y };
  }
  throw new Error("no node is drawn");
}

/** Records every worker in `window.workers`, with the names of the requests that it was sent. */
export async function recordWorkers(page) {
  await page.addInitScript(() => {
    window.workers = [];
    window.Worker = class extends Worker {
      requestNames = [];
      isTerminated = false;
      constructor(script, options) {
        super(script, { ...options, name: String(window.workers.length) });
        window.workers.push(this);
      }
      postMessage(message, transfer) {
        this.requestNames.push(message.request_name);
        if (!window.intercept?.(this, message)) super.postMessage(message, transfer);
      }
      terminate() {
        this.isTerminated = true;
        super.terminate();
      }
    };
  });
}
