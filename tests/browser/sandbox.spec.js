// Drawing and painting a graph, by mouse, touch and keyboard.
import {
  activateByKeyboard, expect, tabTo, test, waitForFigures,
} from "./support.js";

const locateSandbox = (page) => page.locator('[data-figure="own"]');
const locateNode = (page, number) => page.getByRole("button", { name: `Node ${number},` });
const locateButton = (page, name) => locateSandbox(page).getByRole("button", { name, exact: true });
const locateModularity = (page) => locateSandbox(page).locator(".metrics div", { hasText: "modularity" }).first().locator("dd");
const expectSize = (page, text) => expect(locateSandbox(page).locator(".source")).toContainText(text);

/** Returns the viewport position at fractions `x` and `y` of the sandbox's width and height. */
async function toViewportPosition(page, x, y) {
  await page.locator(".overlay").scrollIntoViewIfNeeded();
  const box = await page.locator(".overlay").boundingBox();
  return [box.x + x * box.width, box.y + y * box.height];
}

async function dragPointer(page, ...positions) {
  await page.mouse.move(...(await toViewportPosition(page, ...positions[0])));
  await page.mouse.down();
  for (const position of positions.slice(1)) await page.mouse.move(...(await toViewportPosition(page, ...position)), { steps: 4 });
  await page.mouse.up();
}

test("a graph is drawn, painted, undone and shared as a link", async ({ page, context }) => {
  const positions = [[0.1, 0.2], [0.1, 0.8], [0.35, 0.5], [0.65, 0.5], [0.9, 0.2], [0.9, 0.8]];
  await page.goto("#/learn/sandbox");
  await locateButton(page, "Clear").click();
  await locateButton(page, "Add").click();
  for (const position of positions) await page.mouse.click(...(await toViewportPosition(page, ...position)));
  for (const [a, b] of [[0, 1], [1, 2], [2, 0], [2, 3]]) await dragPointer(page, positions[a], positions[b]);
  for (const number of [4, 5, 5, 6, 6, 4]) await locateNode(page, number).click();
  await expectSize(page, "6 nodes, 7 edges");

  await locateButton(page, "colour 1").click();
  await dragPointer(page, ...positions.slice(0, 3));
  await locateButton(page, "colour 2").click();
  await dragPointer(page, ...positions.slice(3));
  await expect(locateModularity(page)).toHaveText((2 * (3 / 7 - 1 / 4)).toFixed(3));
  await expect(locateSandbox(page).locator(".figure-explanation")).toHaveText("Your modularity equals that of Louvain.");
  await locateButton(page, "Undo").click();
  await expect(locateSandbox(page).locator(".figure-explanation")).toContainText("3 nodes are grey");
  await locateButton(page, "Redo").click();

  await locateButton(page, "Move").click();
  await dragPointer(page, positions[0], [0.3, 0.1]);
  await locateButton(page, "Erase").click();
  await page.mouse.click(...(await toViewportPosition(page, 0.5, 0.5)));
  await expect(locateModularity(page)).toHaveText("0.500");
  await page.mouse.click(...(await toViewportPosition(page, 0.3, 0.1)));
  await expectSize(page, "5 nodes, 4 edges");
  await locateButton(page, "Reset").click();
  await expectSize(page, "34 nodes");
  await locateButton(page, "Undo").click();
  await expectSize(page, "5 nodes, 4 edges");

  const otherPage = await context.newPage();
  await otherPage.goto(page.url());
  await waitForFigures(otherPage);
  await waitForFigures(page);
  for (const name of ["own", "run"]) {
    const readDiagramLabel = (tab) => tab.locator(`[data-figure="${name}"] .diagram svg`).first().getAttribute("aria-label");
    expect(await readDiagramLabel(otherPage)).toBe(await readDiagramLabel(page));
  }
  await expect(otherPage.locator('[data-figure="run"] .source')).toContainText("5 nodes, 4 edges");
});

test("a painted partition can exceed Louvain's modularity", async ({ page }) => {
  await page.goto("#/learn/sandbox?own.seed=0");
  await waitForFigures(page);
  await locateButton(page, "Start from Louvain").click();
  await page.getByRole("button", { name: "Check" }).click();
  await expect(page.locator(".feedback")).toContainText("Not yet");
  await page.getByRole("slider", { name: "Louvain's seed" }).fill("5");
  await expect(locateSandbox(page).locator(".figure-explanation")).toContainText("Your modularity is higher than that of Louvain");
  await page.getByRole("button", { name: "Check" }).click();
  await expect(page.locator(".feedback")).toHaveText("Correct.");
});

test("every tool works by keyboard", async ({ page }) => {
  const pressKeys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  await page.goto("#/learn/sandbox?own.drawing=1A");
  await activateByKeyboard(locateButton(page, "Add"));
  await activateByKeyboard(locateButton(page, "New node"));
  await pressKeys("Enter", "Enter");
  await tabTo(locateNode(page, 1));
  await pressKeys("Enter", "ArrowRight", "Enter");
  await expect(locateNode(page, 2)).toHaveAccessibleName("Node 2, no colour, linked to 1");
  await activateByKeyboard(locateButton(page, "colour 3"));
  await activateByKeyboard(locateNode(page, 2));
  await expect(locateNode(page, 2)).toHaveAccessibleName(/colour 3/);
  await activateByKeyboard(locateButton(page, "Move"));
  await tabTo(locateNode(page, 2));
  const before = await locateNode(page, 2).getAttribute("style");
  await pressKeys("Shift+ArrowLeft");
  await expect(locateNode(page, 2)).not.toHaveAttribute("style", before);
  await pressKeys("Control+z");
  await expect(locateNode(page, 2)).toHaveAttribute("style", before);
  await activateByKeyboard(locateButton(page, "Erase"));
  await tabTo(locateNode(page, 2));
  await pressKeys("ArrowRight", "Enter");
  await expectSize(page, "2 nodes, 1 edge");
  await expect(locateNode(page, 2)).toBeFocused();
});

test("a truncated link is reported, and Reset restores the drawing", async ({ page }) => {
  await page.goto("#/learn/sandbox?own.drawing=1GEMBOD");
  await expect(locateSandbox(page).getByRole("alert")).toContainText("truncated or corrupt");
  await locateButton(page, "Reset").click();
  await expectSize(page, "34 nodes, 78 edges");
});

test.describe("on a phone", () => {
  test.use({ hasTouch: true, viewport: { width: 390, height: 800 } });

  test("touch input paints nodes", async ({ page }) => {
    await page.goto("#/learn/community");
    await page.getByRole("button", { name: "colour 3", exact: true }).tap();
    for (const number of [11, 12, 13, 14, 15]) await locateNode(page, number).tap();
    await page.getByRole("button", { name: "Check" }).tap();
    await expect(page.locator(".feedback")).toHaveText("Correct.");
  });
});
