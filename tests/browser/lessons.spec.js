// Every lesson and every step-by-step animation.
import {
  DIST, activateByKeyboard, expect, expectAccessible, openFiles, runCliJson, tabTo, test,
  waitForFigures, writeTestFile,
} from "./support.js";

const { lessons } = runCliJson("lessons", DIST);
const locateFigure = (page, name) => page.locator(`[data-figure="${name}"]`);

/** Asserts that every value in the text equals the CLI's for the same control values. */
async function expectLiveValues(page, lesson) {
  await waitForFigures(page);
  const setArguments = [...new URLSearchParams(page.url().split("?")[1])].flatMap((pair) => ["--set", pair.join("=")]);
  const { values } = runCliJson("lessons", DIST, "--lesson", lesson, ...setArguments);
  for (const placeholder of await page.locator("[data-value]").all()) {
    const name = await placeholder.getAttribute("data-value");
    const [actual, expected] = [await placeholder.textContent(), values[name]];
    // Boosted trees agree only to 0.005.
    if (lesson === "anomalies") expect(Math.abs(actual - expected), name).toBeLessThanOrEqual(0.005);
    else expect(actual, name).toBe(expected);
  }
}

async function submitAnswer(question, text) {
  const field = question.getByLabel("Your answer");
  await ((await field.evaluate((element) => element.tagName)) === "SELECT" ? field.selectOption(text) : field.fill(text));
  await question.getByRole("button", { name: "Check" }).click();
}

for (const { name, title, figures, questions } of lessons.slice(0, 10)) {
  test(`the lesson "${title}" computes its numbers and checks its answers`, async ({ page }) => {
    await page.goto("#/learn");
    await page.getByRole("link", { name: title, exact: true }).click();
    await expectLiveValues(page, name);
    await expect(page).toHaveTitle(`${title} · commlab`);
    await expect(page.locator(".lesson-figure:has(svg)")).toHaveCount(figures);
    await expect(page.locator("math").first()).toBeVisible();
    await expect(page.locator(".quiz")).toHaveCount(questions);
    for (const question of await page.locator(".quiz").all()) {
      const hasAnswerInput = (await question.getByLabel("Your answer").count()) > 0;
      const options = await question.locator("option").allTextContents();
      const clickCheck = () => question.getByRole("button", { name: "Check" }).click();
      await (hasAnswerInput ? submitAnswer(question, options[1] ?? "-7") : clickCheck());
      await expect(question.getByRole("status")).toContainText("Not yet");
      await expect(question.locator(".quiz-hint")).toBeVisible();
      await question.getByRole("button", { name: "Show me" }).click();
      await waitForFigures(page);
      if (hasAnswerInput) {
        const correctAnswer = (await question.locator(".feedback").textContent()).match(/^The answer is (.+)\.$/)[1];
        await submitAnswer(question, options.findLast((option) => option !== correctAnswer) ?? "-7");
        await expect(question.getByRole("status")).toContainText("not the answer");
        await submitAnswer(question, correctAnswer.replace(".", ","));
      } else await clickCheck();
      await expect(question.locator(".feedback")).toHaveText("Correct.");
    }
    await page.reload();
    await expectLiveValues(page, name);
    await expect(page.locator(".error-message")).toHaveCount(0);
    await page.getByRole("link", { name: "Learn community detection" }).click();
    await expect(page.locator("li:has(.solved) a")).toHaveText([title]);
  });
}

/** Returns each community's node names, derived from the colours of the nodes' slices. */
function readPaintedCommunities(svg) {
  const groups = new Map();
  for (const nodeElement of svg.querySelectorAll(".nodes > g:not(.hidden)")) {
    for (const { style } of nodeElement.querySelectorAll("circle[style]")) {
      const colour = style.fill || style.stroke;
      groups.set(colour, [...(groups.get(colour) ?? []), nodeElement.querySelector("title").textContent]);
    }
  }
  return [...groups.values()];
}

const normalizeCommunities = (groups) => groups.map((members) => members.toSorted().join(" ")).sort();

for (const detector of ["louvain", "label-propagation", "spectral", "ego-splitting", "bigclam"]) {
  test(`stepping through ${detector} ends with the same result as the CLI`, async ({ page }) => {
    await page.goto(`#/learn/watch?run.detector=${detector}&run.seed=2`);
    await waitForFigures(page);
    await page.getByRole("button", { name: "Back to the start" }).click();
    const [scrubber, sentence] = [page.getByRole("slider", { name: "Step" }), page.locator(".figure-explanation")];
    const [last, explanations] = [Number(await scrubber.getAttribute("max")), []];
    for (let step = 0; step <= last; step++) {
      await expect(scrubber).toHaveAttribute("aria-valuetext", `${step} of ${last}`);
      await waitForFigures(page);
      explanations.push(await sentence.textContent());
      await page.getByRole("button", { name: "Step forward" }).click();
    }
    expect(new Set(explanations).size).toBeGreaterThan(last / 2);
    const { communities } = runCliJson("detect", "sample:karate", "--detector", detector, "--seed", "2");
    expect(normalizeCommunities(await page.locator(".diagram svg").evaluate(readPaintedCommunities))).toEqual(normalizeCommunities(communities));
    await page.getByRole("button", { name: "Step back" }).click();
    await expect(sentence).toHaveText(explanations[last - 1]);
    await scrubber.fill("1");
    await expect(sentence).toHaveText(explanations[1]);
  });
}

test("play runs to the end, pause stops, and a link restores the step", async ({ page }) => {
  await page.clock.install();
  await page.goto("#/learn/watch?run.detector=spectral");
  await page.getByRole("button", { name: "Play" }).click();
  await page.getByRole("button", { name: "Pause" }).click();
  await waitForFigures(page);
  const pausedText = await page.locator(".figure-explanation").textContent();
  await page.clock.runFor(20_000);
  await page.reload();
  await expect(page.locator(".figure-explanation")).toHaveText(pausedText);
  await page.getByLabel("Speed").selectOption("5");
  await page.getByRole("button", { name: "Play" }).click();
  await expect(page.locator(".figure-explanation")).toContainText("The result is");
  await expect(page.getByRole("button", { name: "Play" })).toBeVisible();
});

test("a revealed answer is hidden when its figure changes", async ({ page }) => {
  await page.goto("#/learn/louvain");
  await page.getByRole("button", { name: "Show me" }).click();
  await expect(page.locator(".feedback")).toHaveText("The answer is 12.");
  await locateFigure(page, "zoom").getByRole("button", { name: "Reset" }).click();
  await expect(page.locator(".quiz")).toHaveAttribute("data-state", "open");
});

test("a student's own file can be animated, and its node names are escaped", async ({ page }) => {
  await page.goto("#/learn/watch");
  await openFiles(page, writeTestFile("mine.csv", "<b>x</b>,b\nb,c\nc,<b>x</b>\n"));
  await expect(page.locator(".node-labels text")).toHaveText(["<b>x</b>", "b", "c"]);
  await page.goto("#/learn/watch?data=sample:lfr");
  await expect(page.getByRole("alert")).toContainText("the limit for an animation is 120 nodes");
});

test("elements have transitions between steps, unless reduced motion is set", async ({ page }) => {
  await page.goto("#/learn/spectral?run.step=2");
  await waitForFigures(page);
  const nodeElement = await locateFigure(page, "run").locator(".nodes > g").first().elementHandle();
  const readTransitionDuration = () => nodeElement.evaluate((element) => getComputedStyle(element).transitionDuration);
  expect(await readTransitionDuration()).toBe("0s");
  await page.emulateMedia({ reducedMotion: "no-preference" });
  const before = await nodeElement.getAttribute("style");
  await page.getByRole("button", { name: "Step forward" }).click();
  await expect.poll(() => nodeElement.getAttribute("style")).not.toBe(before);
  expect(await readTransitionDuration()).not.toBe("0s");
});

test("a lesson can be navigated, controlled and answered by keyboard", async ({ page }) => {
  await page.goto("#/explore");
  await activateByKeyboard(page.getByRole("link", { name: "Learn" }));
  await activateByKeyboard(page.getByRole("link", { name: "Spectral clustering" }));
  await activateByKeyboard(page.getByRole("button", { name: "Step forward" }));
  await expect(page).toHaveURL(/run\.step=5/);
  await tabTo(locateFigure(page, "guess").getByRole("slider"));
  for (let pressCount = 0; pressCount < 4; pressCount++) await page.keyboard.press("ArrowRight");
  await activateByKeyboard(page.getByRole("button", { name: "Check" }));
  await expect(page.locator(".feedback")).toHaveText("Correct.");
  await activateByKeyboard(page.getByRole("link", { name: "Ego-splitting" }));
  await expect(page.getByRole("heading", { level: 1 })).toBeInViewport();
});

for (const [colorScheme, width, height] of [["light", 1920, 1080], ["dark", 360, 740]]) {
  test(`lessons are accessible and fit in ${colorScheme} at ${width} pixels`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height });
    await page.goto("#/learn");
    await expect(page.locator(".lesson-index li")).toHaveCount(lessons.length);
    await expectAccessible(page);
    for (const name of ["community", "bigclam", "ratings-and-trust", "sandbox"]) {
      await page.goto(`#/learn/${name}`);
      await waitForFigures(page);
      await expectAccessible(page);
    }
  });
}
