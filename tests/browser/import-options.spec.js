// Files that need an import option reach a result without leaving the web app.
import { dropFiles, expect, expectAccessible, readCommunities, test, waitForLayout, writeTestFile } from "./support.js";

const TRIANGLES = ["a,b", "b,c", "c,a", "c,d", "d,e", "e,f", "f,d"];

test.beforeEach(({ page }) => page.goto("#/explore?panel=louvain"));

test("a blank weight prompts a question whose answer gives communities", async ({ page }) => {
  const rows = TRIANGLES.map((edge, index) => `${edge},${index === 3 ? "" : 5}`);
  await dropFiles(page, writeTestFile("blank.csv", ["source,target,weight", ...rows].join("\n")));
  await expect(page.getByRole("alert")).toContainText("1 edge in all");
  await page.getByRole("button", { name: "give those edges the weight 1" }).click();
  await expect(page.locator(".counts")).toContainText("7 edges");
  await waitForLayout(page);
  expect(await readCommunities(page)).toEqual([["a", "b", "c"], ["d", "e", "f"]]);
});

test("a Windows-1252 file loads through the hint's button", async ({ page }) => {
  const text = ["source,target", ...TRIANGLES].join("\r\n").replaceAll(/\bf\b/g, "Zoë");
  await dropFiles(page, writeTestFile("excel.csv", Buffer.from(text, "latin1")));
  await page.getByRole("button", { name: "Reload with encoding: windows-1252" }).click();
  await expect(page.locator(".counts")).toContainText("7 edges");
  await waitForLayout(page);
  expect((await readCommunities(page)).flat()).toContain("Zoë");
});

test("an option that makes the import fail can be reset", async ({ page }) => {
  await dropFiles(page, writeTestFile("weighted.csv", "source,target,weight\na,b,2\nb,c,3\nc,a,4\n"));
  await page.getByRole("button", { name: "Import report" }).click();
  await page.getByLabel("The first row is a header").click();
  await expect(page.getByRole("alert")).toContainText("is not a number");
  await page.getByText("Import options", { exact: true }).click();
  await expect(page.getByLabel("Header", { exact: true })).toHaveValue("no");
  await expectAccessible(page);
  await page.getByLabel("Header", { exact: true }).selectOption("automatic");
  await expect(page.getByLabel("The first row is a header")).toBeChecked();
});

test("a labels file that is dropped on an open graph is added to it", async ({ page }) => {
  await dropFiles(page, writeTestFile("friends.csv", TRIANGLES.join("\n")));
  await expect(page.locator(".counts")).toContainText("7 edges");
  await dropFiles(page, writeTestFile("labels.csv", "a,x\nb,x\nc,x\nd,y\n"));
  await expect(page.locator(".counts")).toContainText("7 edges, 4 labels");

  await dropFiles(page, writeTestFile("people.csv", "id,label\na,Ana\nb,Bo\n"));
  await page.getByRole("button", { name: "node names", exact: true }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page.locator(".counts")).toContainText("7 edges, 4 labels");
});
