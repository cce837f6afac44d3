// The Explore page: its panels, camera, selection and URL.
import {
  CATALOGUES, expect, exportFile, hoverOverNode, openFiles, readCommunities, runCliJson,
  setQueryParams, test, waitForLayout, writeTestFile,
} from "./support.js";

const KARATE = "#/explore?data=sample:karate&panel=louvain&panel=truth";

/** Returns the pixel count of each colour in a screenshot of the first panel. */
async function countPixelColours(page) {
  const png = await page.locator(".canvas-stack").first().screenshot();
  return page.evaluate(async (bytes) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const pixels = new DataView(context.getImageData(0, 0, image.width, image.height).data.buffer);
    const counts = {};
    for (let index = 0; index < pixels.byteLength; index += 4) {
      const colour = (pixels.getUint32(index) >>> 8).toString(16).padStart(6, "0");
      counts[colour] = (counts[colour] ?? 0) + 1;
    }
    return counts;
  }, [...png]);
}

async function expectCommunityColours(page, contextType) {
  await expect(page.locator("canvas[data-renderer]").first()).toHaveAttribute("data-renderer", contextType);
  for (const colour of ["2f7fd1", "e69f00", "12a47c"]) {
    await expect.poll(async () => (await countPixelColours(page))[colour]).toBeGreaterThan(200);
  }
}

test("the site opens on a graph drawn with WebGL2, and falls back to 2D after context loss", async ({ page }) => {
  await page.goto("");
  await waitForLayout(page);
  await expect(page.locator(".data-name")).toContainText("Les Misérables");
  await expectCommunityColours(page, "webgl2");
  await page.locator("canvas[data-renderer]").first().evaluate((canvas) => {
    canvas.getContext("webgl2").getExtension("WEBGL_lose_context").loseContext();
  });
  await expectCommunityColours(page, "2d");
});

test("a browser without WebGL gets the same colours", async ({ page }) => {
  await page.addInitScript(() => {
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind, options) {
      return kind === "2d" ? getContext.call(this, kind, options) : null;
    };
  });
  await page.goto("");
  await waitForLayout(page);
  await expectCommunityColours(page, "2d");
});

test("every sample opens", async ({ page }) => {
  await page.goto("#/explore?panel=louvain");
  for (const { name, title } of CATALOGUES.samples) {
    await page.getByRole("button", { name: "Change data" }).click();
    await page.getByRole("dialog").getByText(title, { exact: true }).click();
    await expect(page.locator(".data-name")).toContainText(title);
    expect(await readCommunities(page), name).toEqual(runCliJson("detect", `sample:${name}`, "-d", "louvain").communities);
  }
});

for (const [motion, isAnimated] of [["no-preference", true], ["reduce", false]]) {
  test(`with motion at ${motion}, the layout ${isAnimated ? "is animated" : "is not animated"}`, async ({ page }) => {
    await page.emulateMedia({ reducedMotion: motion });
    await page.addInitScript(() => {
      window.layouts = new Set();
      const { bufferData } = WebGL2RenderingContext.prototype;
      WebGL2RenderingContext.prototype.bufferData = function (target, bytes, usage) {
        if (bytes.length === 34 * 8) window.layouts.add(bytes.join());
        bufferData.call(this, target, bytes, usage);
      };
    });
    await page.goto(KARATE);
    await waitForLayout(page);
    expect(await page.evaluate(() => window.layouts.size > 1)).toBe(isAnimated);
  });
}

test("a slider, a new seed and Back are all reflected in the URL", async ({ page }) => {
  await page.goto(KARATE);
  const first = await readCommunities(page);
  const slider = page.getByRole("slider", { name: "Resolution" });
  await slider.press("PageUp");
  await slider.press("End");
  await expect(page).toHaveURL(/panel=louvain:resolution=10&/);
  await page.getByRole("button", { name: "New seed" }).click();
  const expected = runCliJson("detect", "sample:karate", "-d", "louvain:resolution=10", "--seed", "1").communities;
  expect(await readCommunities(page)).toEqual(expected);
  await page.reload();
  expect(await readCommunities(page)).toEqual(expected);
  await page.goBack();
  await page.goBack();
  await expect(page.getByRole("textbox", { name: "Resolution" })).toHaveValue("1");
  expect(await readCommunities(page)).toEqual(first);
});

test("an invalid setting, typed or in a link, reports its cause", async ({ page }) => {
  await page.goto(KARATE);
  await page.getByRole("textbox", { name: "Resolution" }).fill("-1");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText('resolution is "-1", but must be a number from 0');
  await setQueryParams(page, { panel: "luovain", node: 999, community: 999, focus: 9, camera: "nan,1", scope: "x" });
  await expect(page.getByRole("alert")).toContainText('Did you mean "louvain"?');
  await setQueryParams(page, { data: "sample:nothing" });
  await expect(page.getByRole("alert")).toContainText('Unknown sample "nothing"');
});

test("six detectors and the truth share their hover, and show where they disagree", async ({ page }) => {
  await page.goto(KARATE);
  for (const name of ["spectral", "bigclam", "ego-splitting", "label-propagation", "leiden"]) {
    await page.getByRole("combobox", { name: "Add a panel" }).selectOption(name);
  }
  await waitForLayout(page);
  await hoverOverNode(page);
  await expect(page.locator(".panel .tooltip")).toHaveCount(7);
  await setQueryParams(page, { panel: ["louvain", "louvain"], colour: "disagreement" });
  await expect(page.locator(".status-bar")).toContainText("colour 0 of 34 nodes differently");
  await setQueryParams(page, { panel: ["louvain", "truth"] });
  await expect(page.locator(".status-bar")).toContainText(/colour [1-9]\d* of 34 nodes differently/);
  await setQueryParams(page, { colour: "stability" });
  await expect(page.locator(".summary-text").first()).toContainText(/stability [01]\.\d\d/);
});

test("search, neighbours, communities and the map lead to each other", async ({ page }) => {
  await page.goto("#/explore?panel=louvain");
  const detected = await readCommunities(page);
  const communityIndex = detected.findIndex((members) => members.includes("Myriel"));
  await page.getByRole("combobox", { name: "Find a node" }).fill("myr");
  await page.keyboard.press("Enter");
  const selection = page.getByRole("region", { name: "Selection" });
  await expect(selection).toContainText("10 neighbours");
  await selection.getByRole("button", { name: `Community ${communityIndex + 1}` }).click();
  await expect(selection.locator("dd").first()).toHaveText("Myriel");
  expect((await selection.locator(".chip").allTextContents()).sort()).toEqual(detected[communityIndex].sort());

  await page.getByRole("button", { name: "Map" }).click();
  await waitForLayout(page);
  const { x, y } = await hoverOverNode(page);
  await page.mouse.click(x, y);
  await expect(page.locator(".status-bar")).toContainText(/Community \d of Louvain alone/);
  await page.getByRole("button", { name: "Whole graph" }).click();
  await expect(selection).toBeEmpty();
});

test("the camera follows the wheel, keys, a drag and a pinch, and a node can be moved", async ({ page }) => {
  await page.goto(KARATE);
  await waitForLayout(page);
  const readCamera = () => new URLSearchParams(page.url().split("?")[1]).get("camera")?.split(",").map(Number);
  const exportSvg = async () => (await exportFile(page, "the graph", "Image as SVG")).text;
  const before = await exportSvg();
  const { x, y, width } = await page.locator(".canvas-stack").first().boundingBox();
  const dragPointer = async (from, distance) => {
    await page.mouse.move(from.x, from.y);
    await page.mouse.down();
    await page.mouse.move(from.x + distance, from.y, { steps: 3 });
    await page.mouse.up();
  };
  await dragPointer({ x: x + 5, y: y + 5 }, 80);
  await expect.poll(() => readCamera()?.[0]).toBeLessThan(-0.2);
  await page.mouse.wheel(0, -200);
  await expect.poll(() => readCamera()[2]).toBeGreaterThan(1.2);
  await page.locator(".canvas-stack").first().press("0");
  await expect.poll(readCamera).toBeUndefined();

  const session = await page.context().newCDPSession(page);
  const createTouchPoints = (gap) => [-gap, gap].map((offset, id) => ({ id, x: x + width / 2 + offset, y: y + 200 }));
  await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: createTouchPoints(40) });
  await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: createTouchPoints(120) });
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await expect.poll(() => readCamera()?.[2]).toBeCloseTo(3, 1);
  await page.getByRole("button", { name: "Fit" }).last().click();
  expect(await exportSvg()).toBe(before);

  await dragPointer(await hoverOverNode(page), 60);
  const findCircles = (svg) => new Set(svg.match(/cx="[\d.]+" cy="[\d.]+"/g));
  const [circlesBefore, circlesAfter] = [findCircles(before), findCircles(await exportSvg())];
  expect([...circlesAfter].filter((circle) => !circlesBefore.has(circle))).toHaveLength(1);
});

test("an exported image has pies and non-overlapping labels", async ({ page }) => {
  await page.goto("#/explore?panel=ego-splitting&size=betweenness");
  await waitForLayout(page);
  const png = await exportFile(page, "the graph", "Image as PNG");
  expect([png.bytes.toString("latin1", 1, 4), png.bytes.readUInt32BE(16)]).toEqual(["PNG", 1440]);
  const { text } = await exportFile(page, "the graph", "Image as SVG");
  expect(text).toMatch(/<path d="M[\d. ]+L[\d. ]+A/);
  await page.setContent(text);
  const boxes = await page.locator("svg svg text").evaluateAll((labels) => labels.map((label) => label.getBoundingClientRect().toJSON()));
  expect(boxes.length).toBeGreaterThan(10);
  const hasOverlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
  expect(boxes.filter((a) => boxes.some((b) => hasOverlap(a, b)))).toEqual([]);
});

test("the table of communities sorts, and the dendrogram can be cut", async ({ page }) => {
  await page.goto("#/explore?panel=agglomerative");
  await page.getByRole("slider", { name: "Cut" }).fill("9");
  await expect(page.locator(".panel .summary-text")).toContainText("9 communities");
  await page.getByRole("button", { name: "Density", exact: true }).click();
  const cells = page.getByRole("group", { name: "Communities of" }).locator("td:nth-child(4)");
  const densities = (await cells.allTextContents()).map(Number).filter(Number.isFinite);
  expect(densities.length).toBeGreaterThan(3);
  expect(densities).toEqual(densities.toSorted((a, b) => b - a));
  await page.locator(".hierarchy-chart").click({ position: { x: 45, y: 150 } });
  await expect(page.locator(".panel .summary-text")).toContainText("2 communities");
});

test("a graph too large to draw opens as a map of its communities", async ({ page }) => {
  const rows = Array.from({ length: 100_100 }, (_, node) => `${node} ${node - (node % 1001)}`);
  await page.goto("#/explore?panel=louvain");
  await openFiles(page, writeTestFile("stars.txt", rows.join("\n")));
  await waitForLayout(page);
  await expect(page.locator(".status-bar")).toContainText("too large to draw whole");
  await page.getByRole("button", { name: "Community 3", exact: true }).click();
  await expect(page.getByRole("region", { name: "Selection" })).toContainText("1,001 members");
  await waitForLayout(page);
});
