// The browser and the command line give the same communities and the same scores.
import {
  CATALOGUES, expect, expectSameScores, getRealDataPath, openFiles, readCommunities, readResults,
  runCliJson, setQueryParams, test, writeTestFile,
} from "./support.js";

/** Returns weighted CSV edge rows with six planted communities, from a fixed-seed generator. */
function generatePlantedEdges() {
  let state = 7;
  const nextRandomBelow = (limit) => (state = (state * 48271) % 2147483647) % limit;
  return Array.from({ length: 700 }, () => {
    const source = nextRandomBelow(150);
    const target = nextRandomBelow(4) ? source - (source % 25) + nextRandomBelow(25) : nextRandomBelow(150);
    return `n${source},n${target},${1 + nextRandomBelow(30) / 10}`;
  });
}

const formatEdgeCsv = (rows) => ["source,target,weight", ...rows].join("\n");

test("every detector finds the same communities, at any thread count and row order", async ({ page }) => {
  const rows = generatePlantedEdges();
  const file = writeTestFile("edges.csv", formatEdgeCsv(rows));
  const shuffled = writeTestFile("shuffled.csv", formatEdgeCsv(rows.map((_, index) => rows[(index * 283) % rows.length])));
  await page.goto("");
  await openFiles(page, shuffled);
  for (const { name } of CATALOGUES.detectors) {
    await setQueryParams(page, { panel: name, seed: 5 });
    const detected = await readCommunities(page);
    expect(detected.length, name).toBeGreaterThan(0);
    for (const [input, threads] of [[file, "1"], [file, "2"], [shuffled, "2"]]) {
      const native = runCliJson("detect", input, "--detector", name, "--seed", "5", "--threads", threads);
      expect(detected, `${name} on ${threads} threads`).toEqual(native.communities);
    }
  }
});

for (const { name } of CATALOGUES.tasks) {
  test(`the ${name} task gives the same scores`, async ({ page }) => {
    await page.goto(`#/compare?task=${name}&folds=3`);
    const actual = await readResults(page);
    expectSameScores(actual, runCliJson("compare", name, actual.study.data.graph, "--folds", "3", "--no-resume"));
    await expect(page.locator(".verdict")).toContainText(actual.verdict.text);
    await expect(page.locator(".chart svg").first()).toContainText("louvain");
    await expect(page.getByRole("cell", { name: "louvain", exact: true }).first()).toBeVisible();
  });
}

test("every sample is the same data, bit for bit", async ({ page }) => {
  for (const { name } of CATALOGUES.samples) {
    await page.goto(`#/compare?data=sample:${name}&task=link:rounds=1&detector=louvain&folds=2`);
    await expect(page.locator(".verdict .overline")).toContainText(name);
    const native = runCliJson("inspect", `sample:${name}`);
    expect(Object.values(native), name).toContain((await readResults(page)).data.hash);
  }
});

test("Ciao's two files, dropped on the page, give the same communities and scores", async ({ page }) => {
  const [graph, ratings] = [getRealDataPath("ciao/trustnetwork.mat"), getRealDataPath("ciao/rating.mat")];
  const native = runCliJson("compare", "trust", graph, "--ratings", ratings, "--no-resume");
  await page.goto("#/compare");
  await openFiles(page, ratings, graph);
  await page.getByRole("button", { name: "Run the comparison" }).click();
  const actual = await readResults(page);
  expectSameScores(actual, native);
  expect(actual.verdict.recommended).toBe("louvain");
  await expect(page.locator(".verdict h2")).toContainText("use Louvain");
  const getAuc = (id) => actual.rows.find((row) => row.id === id).metrics.auc.mean;
  expect(getAuc("louvain/max-degree")).toBeGreaterThanOrEqual(0.74);
  expect(getAuc("bigclam/max-degree")).toBeLessThan(0.68);
  expect(getAuc("shuffled/louvain/max-degree")).toBeLessThan(0.52);
  await expect(page.locator(".command")).toHaveText("commlab compare trust trustnetwork.mat --ratings rating.mat");

  for (const { name } of native.detectors) {
    await setQueryParams(page, { panel: name }, "explore");
    const expected = runCliJson("detect", graph, "--ratings", ratings, "--detector", name).communities;
    expect(await readCommunities(page), name).toEqual(expected);
  }
});
