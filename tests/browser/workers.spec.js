// Progress, cancellation and worker crashes.
import {
  expect, expectSameScores, readResults, recordWorkers, runCliJson, test, waitForLayout,
} from "./support.js";

const STUDY = "#/compare?data=sample:planted&task=classify&detector=louvain&detector=spectral";
const runNativeStudy = () => runCliJson("compare", "classify", "sample:planted", "-d", "louvain", "-d", "spectral", "--no-resume");

test.beforeEach(({ page }) => recordWorkers(page));

const readWorkerTermination = (page) =>
  page.evaluate(() => window.workers.filter((worker) => worker.requestNames.includes("run-job")).map((worker) => worker.isTerminated));

test("partial results appear, cancelling terminates the workers, and resuming reuses finished jobs", async ({ page }) => {
  // Jobs after the twelfth are blocked, so the study stays unfinished on any machine.
  await page.addInitScript(() => {
    window.jobCount = 0;
    window.intercept = (_, { request_name: requestName }) => requestName === "run-job" && ++window.jobCount > 12;
  });
  await page.goto(STUDY);
  await expect(page.locator(".run-status")).toContainText("12 of 40 jobs done");
  await expect(page.getByRole("progressbar", { name: "The comparison" })).toBeVisible();
  await expect(page.locator(".chart svg").first()).toContainText("louvain");
  await expect(page.locator(".verdict")).toHaveCount(0);
  expect((await readWorkerTermination(page)).length).toBeGreaterThan(1);

  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.locator(".run-status")).toContainText("Cancelled after 12 of 40 jobs");
  await expect.poll(async () => (await readWorkerTermination(page)).every(Boolean)).toBe(true);

  await page.evaluate(() => {
    window.jobCount = 0;
    window.intercept = (_, { request_name: requestName }) => void (window.jobCount += requestName === "run-job");
  });
  await page.getByRole("button", { name: "Resume" }).click();
  expectSameScores(await readResults(page), runNativeStudy());
  expect(await page.evaluate(() => window.jobCount)).toBe(28);
});

test("a crashed worker is reported and replaced, and only its job fails", async ({ page, allowed }) => {
  allowed.errors.push(/out of memory/);
  await page.addInitScript(() => {
    // A detection request ends with four bytes: enum variant 0, the run, the detector and `None`.
    window.intercept = (worker, { request_name: requestName, body }) =>
      requestName === "run-job" && body.at(-4) === 0 && !window.crashingWorker && (window.crashingWorker = worker);
  });
  await page.goto(STUDY);
  await expect(page.locator(".run-status")).toContainText("37 of 40 jobs done");
  const crashingWorkerName = await page.evaluate(() => String(window.workers.indexOf(window.crashingWorker)));
  const throwInWorker = (name) => void (self.name === name && setTimeout(() => { throw new RangeError("out of memory"); }));
  // Some of the other workers have already terminated.
  await Promise.allSettled(page.workers().map((worker) => worker.evaluate(throwInWorker, crashingWorkerName)));
  await expect(page.getByText(/failed: a worker crashed \(.*out of memory\)/).first()).toBeVisible();
  const detectors = (await readResults(page)).rows.filter((row) => row.role === "detector");
  const failures = detectors.map((row) => [row.id, row.error !== null]);
  const failed = detectors.find((row) => row.error).name;
  expect(failures).toEqual(["louvain", "spectral"].flatMap((name) => ["vote", "stacked"].map((variant) => [`${name}/${variant}`, name === failed])));

  await page.getByRole("button", { name: "Retry failed jobs" }).click();
  await expect(page.locator(".run-status")).toBeHidden();
  expectSameScores(await readResults(page), runNativeStudy());
});

test("a panel reports its worker's crash, and its next run succeeds", async ({ page }) => {
  await page.addInitScript(() => {
    window.intercept = (worker, { request_name: requestName }) => {
      if (requestName !== "detect" || window.crashingWorker) return false;
      worker.dispatchEvent(new ErrorEvent("error", { message: "unreachable" }));
      return (window.crashingWorker = worker);
    };
  });
  await page.goto("#/explore?data=sample:karate&panel=louvain");
  await expect(page.getByRole("alert")).toContainText("A worker crashed (unreachable)");
  await page.getByRole("button", { name: "New seed" }).click();
  await expect(page.locator(".summary-text")).toContainText("modularity 0.4");
  expect(await page.evaluate(() => window.crashingWorker.isTerminated)).toBe(true);
});

test("a slider change cancels the stale run and terminates its worker", async ({ page }) => {
  await page.goto("#/explore?data=sample:karate&panel=louvain");
  await waitForLayout(page);
  await page.evaluate(() => {
    window.intercept = (worker, { request_name: requestName }) => requestName === "detect" && !window.staleWorker && (window.staleWorker = worker);
  });
  const slider = page.getByRole("slider", { name: "Resolution" });
  await slider.press("End");
  await page.waitForFunction(() => window.staleWorker);
  await slider.press("Home");
  await expect(page.locator(".summary-text")).toContainText("1 community");
  await page.waitForFunction(() => window.staleWorker.isTerminated);
});
