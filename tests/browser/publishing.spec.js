// A teacher's own lessons and datasets in a built site, and embedding it in another page.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { ROOT } from "../../scripts/local-site.js";
import {
  expect, expectAccessible, openFiles, readCommunities, readResults, runCliJson, test,
  waitForFigures, waitForLayout, writeTestFile,
} from "./support.js";

/** Returns the first code block in docs/teaching.md whose fence has `language`. */
function readDocsExample(language) {
  const manual = readFileSync(join(ROOT, "docs/teaching.md"), "utf8");
  return manual.match(new RegExp(`^(\`{3,})${language}\\n([^]*?)^\\1$`, "m"))[2];
}

function addExamples(siteCopy) {
  siteCopy.write("data/my-class.csv", "source;target\r\na;b\r\nb;c\r\nc;a\r\nc;d\r\nd;e\r\ne;f\r\nf;d\r\n");
  siteCopy.write("lessons/study-groups.md", readDocsExample("markdown"));
  siteCopy.edit("site.toml", (text) => text + readDocsExample("toml"));
}

test("the manual's dataset and lesson are added by copying files", async ({ page, siteCopy }) => {
  addExamples(siteCopy);
  expect(runCliJson("lessons", siteCopy.path("")).lessons.at(-1).name).toBe("study-groups");
  await page.goto(`${siteCopy.url}#/learn`);
  await page.getByRole("link", { name: "Study groups" }).click();
  await expect(page.locator("[data-value]").first()).toHaveText("2");
  await expect(page.locator(".source")).toContainText("Who studies with whom: 6 nodes, 7 edges. A survey");
  await page.getByRole("slider").fill("7");
  await page.getByRole("button", { name: "Check" }).click();
  await expect(page.locator(".feedback")).toHaveText("Correct.");

  await page.getByRole("link", { name: "Explore" }).click();
  await page.getByRole("button", { name: "Change data" }).click();
  await page.getByRole("button", { name: "Who studies with whom" }).click();
  await expect(page).toHaveURL(/data=site:my-class/);
  await page.reload();
  expect(await readCommunities(page)).toEqual([["a", "b", "c"], ["d", "e", "f"]]);
});

test("each content error is reported in place, and the other content still works", async ({ page, siteCopy, allowed }) => {
  allowed.errors.push(/404/);
  addExamples(siteCopy);
  siteCopy.edit("site.toml", (text) => text.replace('"bigclam"', '"bigclan"').replaceAll("my-class.csv", "My-class.csv"));
  siteCopy.edit("lessons/louvain.md", (text) => text.replace('"steps"', '"stpes"').replace("zoom.largest}}", "zoom.big}}"));
  await page.goto(`${siteCopy.url}#/learn`);
  await expect(page.getByRole("alert")).toContainText(/lessons\/bigclan.md: .*404.*Copy the file/);
  await page.getByRole("link", { name: "Louvain" }).click();
  await expect(page.getByRole("alert")).toContainText(/louvain.md, line \d+: unknown kind "stpes"/);
  await expect(page.locator(".lesson")).toContainText("[unknown value zoom.big]");
  await page.goto(`${siteCopy.url}#/learn/study-groups`);
  await expect(page.getByRole("alert")).toContainText("data/My-class.csv");
  await page.goto(`${siteCopy.url}#/learn/luvain`);
  await expect(page.getByRole("alert")).toContainText('Did you mean "louvain"?');

  siteCopy.edit("site.toml", (text) => `${text}weight = "hours"\n`);
  await page.goto(`${siteCopy.url}index.html#/learn`);
  await expect(page.getByRole("alert").first()).toContainText('Did you mean "weights"?');
  await expect(page.getByRole("link", { name: "Louvain" })).toBeVisible();

  siteCopy.edit("site.toml", (text) => `title = My site\n${text}`);
  await page.reload();
  await expect(page.getByRole("alert")).toContainText(/site.toml, line 1: .*title = My site/);
  await page.getByRole("link", { name: "Explore" }).click();
  await waitForLayout(page);
});

test("markup in a lesson, a manifest or a link is escaped", async ({ page, siteCopy }) => {
  const tag = "<img src=x onerror=alert(1)><script>alert(2)</script>";
  // Disable the Content Security Policy, so that only escaping prevents script injection.
  siteCopy.edit("index.html", (text) => text.replace("Content-Security-Policy", "none"));
  siteCopy.write("data/a.csv", `"${tag}",b\nb,c\n`);
  siteCopy.write("site.toml", `title = "${tag}"\nsummary = "${tag}"\n[[section]]\ntitle = "${tag}"\nlessons = ["a"]
    [[dataset]]\nname = "a"\ngraph = "a.csv"\ntitle = "${tag}"\ncredit = "${tag}"\nsummary = "${tag}"`);
  siteCopy.write("lessons/a.md", `# ${tag}\n\n${tag}\n\n[go](javascript:alert(3)) $\\text{${tag}}$ $\\operatorname{<img/src=x/onerror=alert(4)>}$ {{f.c}} ${tag}
\`\`\`figure f\nkind = "steps"\ndata = "site:a"\nstep = 1 # {c}\ntitle = "${tag}"\ncaption = "${tag}"
controls = [{ name = "c", label = "${tag}", options = ["${tag}"] }]\n\`\`\`
\`\`\`question\nask = "${tag}"\nwhy = "${tag}"\nanswer = "f.c"\noptions = ["${tag}"]\n\`\`\``);
  const expectEscaped = async (selector) => {
    await expect(page.locator(selector).first()).toContainText(tag);
    await expect(page.locator("body script, img[src^=x], [onerror], [href^=javascript]")).toHaveCount(0);
  };
  await page.goto(`${siteCopy.url}#/learn`);
  await expectEscaped("h1:visible:not(.visually-hidden)");
  await page.locator(".lesson-index a").click();
  await page.getByRole("button", { name: "Show me" }).click();
  await page.getByText("go", { exact: true }).click();
  for (const selector of [".source", "[data-value]", ".feedback", ".nodes"]) await expectEscaped(selector);
  for (const hash of [`learn/a?figure=${tag}`, `explore?data=site:${tag}&embed=${tag}`]) {
    await page.goto(`${siteCopy.url}#/${hash}`);
    await expectEscaped(".error-message");
  }
});

test.describe("embedding", () => {
  test.use({ permissions: ["clipboard-read", "clipboard-write"] });

  /** Copies the embed code, and opens a page of another origin that contains it. */
  async function openEmbedInHostPage(page, siteCopy) {
    await page.getByRole("button", { name: "Copy embed code" }).click();
    await expect(page.getByText("Embed code copied")).toBeVisible();
    const code = await page.evaluate(() => navigator.clipboard.readText());
    siteCopy.write("blog.html", `<!doctype html><link rel="icon" href="icon.svg">${code}<p style="height:200vh">`);
    await page.goto(`${siteCopy.url}blog.html`);
    return page.frameLocator("iframe");
  }

  test("a view shows only the chosen controls, and does not affect the parent page's history or scrolling", async ({ page, siteCopy }) => {
    await page.goto("#/explore?data=sample:karate&panel=louvain");
    await page.getByRole("button", { name: "Embed this view" }).click();
    await page.getByLabel("Detectors, tasks").check();
    await page.getByLabel("Tools:").uncheck();
    await page.getByLabel("Theme").selectOption("dark");
    await expectAccessible(page);
    const frame = await openEmbedInHostPage(page, siteCopy);
    await waitForLayout(frame);
    await expect(frame.locator("html")).toHaveAttribute("data-theme", "dark");
    await expect(frame.locator("nav, .card.data, .toolbar, .cards").filter({ visible: true })).toHaveCount(0);
    const historyLength = await page.evaluate(() => history.length);
    await frame.getByRole("slider").first().press("End");
    await expect(frame.getByRole("link", { name: "Open in commlab" })).toHaveAttribute("href", /^(?!.*embed).*resolution/);
    expect(await page.evaluate(() => history.length)).toBe(historyLength);
    await frame.locator(".canvas-stack").hover();
    await page.mouse.wheel(0, 2000);
    await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(0);
  });

  test("a forced theme is not stored as the user's preference", async ({ page }) => {
    await page.emulateMedia({ colorScheme: "light" });
    await page.goto("#/explore?data=sample:karate&panel=louvain&embed=tools,dark");
    await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
    // The stylesheet hides the button in embed mode, so the event is dispatched directly.
    await page.getByRole("button", { name: "light and dark", includeHidden: true }).dispatchEvent("click");
    expect(await page.evaluate(() => localStorage.getItem("commlab-theme"))).toBeNull();
    await page.goto("#/explore?data=sample:karate&panel=louvain");
    await page.reload();
    await expect(page.locator("html")).toHaveAttribute("data-theme", "light");
  });

  test("one figure of a lesson plays in an iframe", async ({ page, siteCopy }) => {
    await page.goto("#/learn/louvain?run.step=3");
    await page.getByRole("button", { name: "Embed this figure" }).first().click();
    const frame = await openEmbedInHostPage(page, siteCopy);
    await waitForFigures(frame);
    await expect(frame.locator(".lesson > *:visible")).toHaveCount(1);
    await frame.getByRole("button", { name: "Step forward" }).click();
    await expect(frame.getByRole("slider", { name: "Step" })).toHaveValue("4");
  });

  test("a comparison shows its verdict, and local files cannot be embedded", async ({ page }) => {
    await page.goto("#/compare?detector=louvain&folds=2&embed=tools");
    expect((await readResults(page)).rows.length).toBeGreaterThan(0);
    await expect(page.locator(".sidebar")).toBeHidden();
    await page.goto("#/explore");
    await openFiles(page, writeTestFile("edges.csv", "a,b\n"));
    await page.getByRole("button", { name: "Embed this view" }).click();
    await expect(page.getByRole("dialog")).toContainText("Your files stay in this browser");
  });
});
