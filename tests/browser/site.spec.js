// The built site as a whole: its size, offline use, redeployment and accessibility.
import { readFileSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import {
  DIST, activateByKeyboard, expect, expectAccessible, openFiles, readCommunities, readResults,
  tabTo, test, waitForFigures, waitForLayout, writeTestFile,
} from "./support.js";

test("the first result needs at most 1 MB, gzipped", async ({ page, context, site }) => {
  const files = new Set();
  context.on("request", (request) => request.url().startsWith(site) && files.add(request.url().slice(site.length)));
  await page.goto("index.html");
  await waitForLayout(page);
  expect([...files].filter((file) => file.endsWith(".wasm"))).toHaveLength(1);
  expect([...files].filter((file) => /^(lessons|site)/.test(file))).toEqual([]);
  const sizes = [...files].map((file) => gzipSync(readFileSync(join(DIST, file))).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(1_000_000);
});

test.describe("after one visit", () => {
  test.use({ serviceWorkers: "allow" });

  /** Visits the site, and waits until the browser has cached all of it. */
  async function visitAndWaitForCache(page, { url, path }) {
    await page.goto(url);
    const files = readdirSync(path("lessons")).map((name) => `lessons/${name}`);
    const isCached = async (files) =>
      navigator.serviceWorker.controller && (await Promise.all(files.map((file) => caches.match(file)))).every(Boolean);
    await expect.poll(() => page.evaluate(isCached, ["site.toml", ...files])).toBe(true);
  }

  test("the site imports files, runs comparisons and shows lessons offline", async ({ page, siteCopy }) => {
    await visitAndWaitForCache(page, siteCopy);
    await siteCopy.stop();
    await page.reload();
    await openFiles(page, writeTestFile("edges.csv", "a,b\nb,c\nc,a\n"));
    expect(await readCommunities(page)).toEqual([["a", "b", "c"]]);
    await page.goto(`${siteCopy.url}index.html#/compare?data=sample:karate`);
    expect((await readResults(page)).rows.filter((row) => row.error)).toEqual([]);
    await page.getByRole("link", { name: "Learn" }).click();
    await page.getByRole("link", { name: "When detectors fail" }).click();
    await waitForFigures(page);
    await expect(page.locator('[data-value="ring.communities"]')).toHaveText("20");
  });

  test("a teacher's edit shows at the next visit, and is then cached", async ({ page, siteCopy }) => {
    await visitAndWaitForCache(page, siteCopy);
    siteCopy.edit("lessons/louvain.md", (text) => text.replace("# Louvain", "# Homework"));
    siteCopy.edit("site.toml", (text) => text.replace('"spectral", ', ""));
    rmSync(siteCopy.path("lessons/spectral.md"));
    const expectEdited = async () => {
      await expect(page.getByRole("link", { name: "Homework" })).toBeVisible();
      await expect(page.getByRole("link", { name: "Spectral" })).toHaveCount(0);
    };
    await page.getByRole("link", { name: "Learn" }).click();
    await expectEdited();
    await siteCopy.stop();
    await page.reload();
    await expectEdited();
  });

  test("an open page uses the old build's workers, and a reload uses the new build's", async ({ page, siteCopy }) => {
    await visitAndWaitForCache(page, siteCopy);
    const oldDirectory = readdirSync(siteCopy.path("")).find((name) => name.startsWith("app-"));
    renameSync(siteCopy.path(oldDirectory), siteCopy.path("app-1"));
    for (const file of ["index.html", "sw.js"]) {
      siteCopy.edit(file, (text) => text.replaceAll(oldDirectory.slice("app-".length), "1"));
    }
    const workerDirectories = new Set();
    page.on("worker", (worker) => workerDirectories.add(worker.url().split("/").at(-2)));
    await openFiles(page, writeTestFile("edges.csv", "a,b\n"));
    await waitForLayout(page);
    expect([...workerDirectories]).toEqual([oldDirectory]);
    workerDirectories.clear();
    await page.reload();
    expect(await readCommunities(page)).toEqual([["a", "b"]]);
    expect([...workerDirectories]).toEqual(["app-1"]);
  });
});

for (const [colorScheme, width] of [["light", 1280], ["dark", 390]]) {
  test(`axe finds no serious violation, and nothing overflows, in ${colorScheme} at ${width} pixels`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const check = () => expectAccessible(page);
    await page.goto("#/explore?panel=agglomerative&panel=bigclam&community=1");
    await waitForLayout(page);
    await check();
    await page.getByRole("button", { name: "Close the selection" }).click();
    await page.getByRole("button", { name: "Change data" }).click();
    await check();
    await page.getByRole("button", { name: "Your data" }).click();
    await check();
    await page.keyboard.press("Escape");
    await page.goto("#/compare?detector=louvain&folds=2");
    await readResults(page);
    await page.getByText("Task settings").click();
    await check();
  });
}

test("data, a node, an explanation and a comparison are all reached by keyboard", async ({ page }) => {
  await page.goto("");
  await activateByKeyboard(page.getByRole("button", { name: "Change data" }));
  await activateByKeyboard(page.getByRole("button", { name: "karate club" }).last());
  await expect(page.locator(".counts")).toContainText("34 nodes");
  await waitForLayout(page);
  await activateByKeyboard(page.getByRole("button", { name: "Explain: Resolution" }));
  await expect(page.locator(":popover-open")).toContainText("communities");
  await page.keyboard.press("Escape");
  await tabTo(page.getByRole("combobox", { name: "Find a node" }));
  await page.keyboard.type("33\n");
  await activateByKeyboard(page.getByRole("region", { name: "Selection" }).getByRole("button", { name: "Community" }).first());
  await expect(page.getByRole("region", { name: "Selection" })).toContainText("members");
  await activateByKeyboard(page.getByRole("link", { name: "Compare" }));
  await expect(page.locator(".verdict")).toContainText("karate");
});
