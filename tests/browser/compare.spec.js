// The Compare page: its form, views and exports.
import { readdirSync } from "node:fs";
import { join } from "node:path";

import {
  CATALOGUES, DIST, downloadFile, expect, expectSameScores, exportFile, openFiles, readResults,
  runCli, runCliJson, test, writeTestFile,
} from "./support.js";

const SMALL_STUDY = "#/compare?data=sample:karate&task=classify&detector=louvain";

test("a task reports the data that the dataset lacks", async ({ page }) => {
  await page.goto(SMALL_STUDY);
  await page.getByRole("combobox", { name: "Task" }).selectOption({ label: "Trust prediction (needs ratings)" });
  await expect(page.getByRole("alert")).toContainText("needs ratings");
  await page.getByRole("button", { name: "Use a suitable sample" }).click();
  expect((await readResults(page)).data.name).toBe("social-ratings");
});

test("a sweep and imported communities become rows", async ({ page }) => {
  await page.goto(SMALL_STUDY);
  await page.locator("summary", { hasText: "Louvain" }).click();
  await page.getByRole("textbox", { name: "Resolution" }).fill("0.5, 1, 2");
  await page.keyboard.press("Enter");
  const detected = runCliJson("detect", "sample:karate", "-d", "spectral").communities;
  const file = writeTestFile("mine.json", JSON.stringify({ communities: detected }));
  await page.getByLabel("Import communities").setInputFiles(file);
  await expect(page.locator(".list-item .tag")).toHaveText("imported");
  await expect(page.getByRole("heading", { name: /resolution/ })).toBeVisible();
  const expected = runCliJson("compare", "classify", "sample:karate", "-d", "louvain:resolution=0.5,1,2", "--communities", file, "--no-resume");
  expectSameScores(await readResults(page), expected);
});

test("the study file and the command reproduce the results, and predictions can be exported", async ({ page }) => {
  await page.goto(`${SMALL_STUDY}&folds=4&repeats=2&seed=9`);
  const actual = await readResults(page);
  const study = await exportFile(page, "the results", "Study file");
  expectSameScores(actual, runCliJson("run", study.path, "--no-resume"));
  const command = (await page.locator(".command").textContent()).split(" ");
  expectSameScores(actual, runCliJson(...command.slice(1), "--no-resume"));
  expect((await exportFile(page, "the results", "Report as HTML")).text).toContain("<svg");
  expect((await exportFile(page, "the table", "Table as LaTeX")).text).toContain("\\begin{tabular}");
  expect((await exportFile(page, "Which detector is best", "Image as PNG")).bytes.toString("latin1", 1, 4)).toBe("PNG");
  const lines = (await downloadFile(page, page.getByRole("button", { name: "Save predictions" }))).text.trim().split("\n");
  expect([lines[0], lines.length]).toEqual(["node,label,predicted,vote_share", 35]);
});

test("charts show values on hover and as a table, follow the theme, and have a threshold", async ({ page }) => {
  await page.goto("#/compare?task=trust&detector=louvain&variant=max-degree");
  const mean = (await readResults(page)).rows[0].metrics.auc.mean.toFixed(4);
  const card = page.locator(".card", { hasText: "Scores beside their controls" });
  await card.locator("rect.hint", { hasText: /^louvain/ }).last().hover({ force: true });
  await expect(card.locator(".tooltip")).toContainText(mean);
  await card.getByText("Values as a table").click();
  await expect(card.getByRole("cell", { name: mean, exact: true })).toBeVisible();
  await page.getByRole("button", { name: "light and dark" }).click();
  await expect(card.locator("text", { hasText: "louvain" }).first()).toHaveAttribute("fill", /#E6E8EE/i);
  await page.getByRole("slider", { name: "Threshold" }).press("End");
  await expect(page.getByText("finds 100% of the positives")).toBeVisible();
});

test("the verdict, its chart and its table show the same intervals", async ({ page }) => {
  await page.goto("#/compare?data=sample:fraud&detector=louvain&detector=leiden:objective=cpm,resolution=0.01");
  const { study, verdict } = await readResults(page);
  expect(study.task).toMatch(/^anomaly/);
  const formatSigned = (value) => `${value < 0 ? "-" : "+"}${Math.abs(value).toFixed(3)}`;
  for (const [comparison, title, tab] of [
    [verdict.direct, "Which detector is best?", "Detectors"],
    [verdict.incremental, "Do communities improve a strong model?", "With a strong model"],
  ]) {
    const intervals = comparison.tests.map(({ effect }) => `${formatSigned(effect.low)} to ${formatSigned(effect.high)}`);
    const chart = page.locator(".card", { has: page.getByRole("heading", { name: title }) });
    await page.getByRole("button", { name: tab, exact: true }).click();
    for (const interval of intervals) {
      await expect(chart.locator("rect.hint", { hasText: interval }).first()).toBeAttached();
      await expect(page.getByRole("cell", { name: interval, exact: true }).first()).toBeVisible();
    }
    expect(intervals.some((interval) => verdict.text.includes(interval))).toBe(true);
  }
  await expect(page.getByRole("cell", { name: "leiden:objective=cpm,resolution=0.01", exact: true })).toBeVisible();
  await expect(page.getByRole("combobox", { name: "Selected row" })).toHaveValue(/^louvain\/(paper|extended)/);
});

test("a cancelled run shows means over the same folds, and no gains", async ({ page }) => {
  await page.goto("#/compare?task=trust&repeats=100");
  await expect(page.getByText(/the same [1-9]\d* of 500 folds/)).toBeVisible();
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByRole("button", { name: "Resume" })).toBeVisible();
  await expect(page.getByRole("heading", { name: "Which detector is best?" })).toHaveCount(0);
  const { text } = await exportFile(page, "the table", "Table as CSV");
  const [header, ...rows] = text.trim().split("\n").map((line) => line.split(","));
  expect(header).not.toContain("gain");
  const [variant, control] = ["variant", "no comm."].map((name) => header.indexOf(name));
  expect(rows.filter((row) => row[control] === "" || row[2] === "" || row.at(-1) !== "")).toEqual([]);
  expect(new Set(rows.map((row) => row[variant])).size).toBe(7);
});

test("a label with a comma can be the anomaly, and round-trips through the URL", async ({ page }) => {
  const nodes = Array.from({ length: 40 }, (_, node) => node);
  const edges = writeTestFile("edges.csv", `source,target\n${nodes.map((node) => `${node},${(node + 1) % 40}`).join("\n")}`);
  const labels = writeTestFile("labels.csv", `node,label\n${nodes.map((node) => `${node},${node < 19 ? '"risky, a|b"' : "fine"}`).join("\n")}`);
  await page.goto("#/compare?task=anomaly&detector=louvain");
  await openFiles(page, edges, labels);
  await expect(page.getByRole("alert")).toContainText("No class is clearly rare");
  await page.getByText("Task settings").click();
  await page.getByRole("textbox", { name: "Label" }).fill("risky, a|b");
  await page.keyboard.press("Enter");
  await page.reload();
  expect((await readResults(page)).notes.join(" ")).toContain('label "risky, a|b" (19 of 40');
});

test("version 0.1.0 results open and are marked as using an earlier verdict method", async ({ page }) => {
  await page.goto(SMALL_STUDY);
  await page.getByLabel("Open a results file").setInputFiles(join(DIST, "../tests/stored/results-1.json"));
  await expect(page.locator(".verdict h2")).toContainText("Judged by an earlier method");
  await expect(page.getByRole("heading", { name: "Scores beside their controls" })).toBeVisible();
});

test("a pair's trust score is the mean of three similarities, over its two centres", async ({ page }) => {
  await page.goto("#/compare?task=trust&detector=louvain&variant=max-degree&folds=2");
  await expect(page.locator(".node-path")).toBeVisible();
  for (const [name, node] of [["First node", "17"], ["Second node", "923"]]) {
    await page.getByRole("combobox", { name }).fill(node);
    await page.keyboard.press("Enter");
  }
  await expect(page.locator(".node-path .path-node")).toHaveText([/^17first/, /its centre/, /its centre/, /^923second/]);
  const similarities = (await page.locator(".node-path .path-segment").allTextContents()).map(Number);
  const score = Number((await page.locator(".pair-details p").textContent()).match(/score of (-?[\d.]+),/)[1]);
  expect(Math.abs(score - (similarities[0] + similarities[1] + similarities[2]) / 3)).toBeLessThanOrEqual(0.001);
});

test("changing the dataset clears the selected node pair", async ({ page }) => {
  await page.goto("#/compare?data=sample:karate&task=link:rounds=1&detector=louvain&folds=2&first=3&second=7");
  await page.getByRole("button", { name: "Change data" }).click();
  await page.getByRole("dialog").getByText(CATALOGUES.samples.find(({ name }) => name === "florentine").title, { exact: true }).click();
  await expect(page).toHaveURL(/data=sample:florentine.*folds=2/);
  await expect(page).not.toHaveURL(/first=|second=/);
});

test("a hint to reduce the fold count is a button that applies it", async ({ page }) => {
  await page.goto("#/compare?data=sample:karate&task=classify&detector=louvain&folds=100");
  await expect(page.getByRole("alert")).not.toContainText("--");
  await page.getByRole("alert").getByRole("button", { name: /^Set folds to \d+$/ }).click();
  await expect(page).not.toHaveURL(/folds=100/);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a hint to add ratings is a button that opens the data dialog", async ({ page }) => {
  await page.goto("#/compare?data=sample:karate&task=trust");
  await page.getByRole("alert").getByRole("button", { name: "Add ratings" }).click();
  await expect(page.getByRole("dialog").getByLabel("Add ratings")).toBeAttached();
});

test("the outcome counts on the graph match the exported predictions", async ({ page }) => {
  await page.goto("#/compare?task=anomaly&detector=louvain&variant=paper&folds=2");
  const { text } = await downloadFile(page, page.getByRole("button", { name: "Save predictions" }));
  const countRows = (labels) => text.split("\n").filter((line) => line.includes(`,${labels},`)).length;
  await expect(page.locator(".legend")).toContainText(`${countRows("fraud,fraud")} anomalies found`);
  await expect(page.locator(".legend")).toContainText(`${countRows("fraud,honest")} anomalies missed`);
  await expect(page.locator(".legend")).toContainText(`${countRows("honest,fraud")} falsely flagged`);
});

test("results from the command line open and survive a reload, and an invalid file is reported by name", async ({ page }) => {
  await page.goto(SMALL_STUDY);
  await page.getByLabel("Open a results file").setInputFiles(writeTestFile("wrong.json", '{"rows": '));
  await expect(page.locator(".toast")).toContainText("wrong.json: is not a whole results file");
  const text = runCli(["compare", "link", "sample:florentine", "--format", "json", "--no-resume"]);
  await page.getByLabel("Open a results file").setInputFiles(writeTestFile("results.json", text));
  await expect(page.locator(".verdict")).toContainText("florentine");
  await page.reload();
  expect(await readResults(page)).toEqual(JSON.parse(text));
});

for (const file of readdirSync(join(DIST, "results")).filter((name) => name.endsWith(".json"))) {
  test(`the bundled results ${file} open`, async ({ page }) => {
    await page.goto(SMALL_STUDY);
    const name = file.replace(".json", "");
    await page.getByRole("button", { name: new RegExp(`^${name.replaceAll("-", " ")}$`, "i") }).click();
    await expect(page).toHaveURL(new RegExp(`results=${name}`));
    await expect(page.getByRole("button", { name: "Run your own comparison" })).toBeVisible();
    expect((await readResults(page)).data.synthetic).toBe(false);
  });
}
