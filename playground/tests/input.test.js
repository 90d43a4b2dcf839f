// Typing, errors, the keyboard, small screens and hostile text.

import assert from "node:assert/strict";
import { edit, pageTests, texts, verdict } from "./browser.js";

/** @import { Page } from "playwright-core" */

const test = pageTests();

/**
 * @param {Page} page
 * @returns The editor that has the focus, and the rest of the caret's line.
 */
function caret(page) {
  return page.evaluate(() => {
    const { id, value, selectionStart } = /** @type {HTMLTextAreaElement} */ (document.activeElement);
    return `${id}: ${value.slice(selectionStart).split("\n")[0]}`;
  });
}

test("the verdict follows typing", {}, async (page) => {
  await page.locator("#manifests").focus();
  await page.locator("#manifests").evaluate((/** @type {HTMLTextAreaElement} */ area) => {
    area.selectionStart = area.value.trimEnd().length;
  });
  await page.keyboard.press("Enter");
  await page.keyboard.type("ephemeral-storage: 1Gx");
  assert.match(
    await verdict(page),
    /^Cannot check \| Manifests, line 16 \| .*requests\.ephemeral-storage: "1Gx"/,
  );
  assert.equal(await page.locator("#report[inert] .manifest").count(), 1);
  await page.keyboard.press("Backspace");
  assert.equal(await verdict(page), "Admitted | 1 admitted");
  assert.equal(await page.locator("#report:not([inert]) .manifest").count(), 1);
});

test("an error leads to its line, however far down", {}, async (page) => {
  const answer = await edit(page, "state", "  hard:\n", `${"# more\n".repeat(2000)}  hard:\n    pods: 1\n`);
  assert.match(answer, /^Cannot check \| Cluster state, line 2011 \| duplicate key `pods`/);
  await page.locator("#state").evaluate((area) => area.scrollTo(0, 0));
  await page.getByRole("button", { name: "Cluster state, line 2011" }).click();
  assert.equal(await caret(page), "state: pods: 10");

  const marked = page.locator(".paint .error");
  assert.equal(await marked.textContent(), "    pods: 10");
  assert.deepEqual(await texts(page, ".gutter .error"), ["2011"]);
  // The painted line lies exactly behind the textarea's own.
  const top = await page.locator("#state").evaluate((area) => {
    const { paddingTop, lineHeight } = getComputedStyle(area);
    const above = Number.parseFloat(paddingTop) + 2010 * Number.parseFloat(lineHeight);
    return area.getBoundingClientRect().top + above - area.scrollTop;
  });
  assert.equal(Math.round((await marked.boundingBox())?.y ?? 0), Math.round(top));
});

test("the keyboard alone picks an example, finds its typo and corrects it", {}, async (page) => {
  const { keyboard } = page;
  await keyboard.press("Tab");
  await keyboard.press("ArrowLeft");
  assert.match(await verdict(page), /^Cannot check/);

  const stops = [];
  for (let step = 0; step < 5; step++) {
    await keyboard.press("Tab");
    stops.push(await page.evaluate(() => document.activeElement?.id || document.activeElement?.textContent));
  }
  assert.deepEqual(stops, ["state", "manifests", "namespace", "nodes", "Manifests, line 15"]);
  await keyboard.press("Enter");
  assert.equal(await caret(page), "manifests: memory: 512MB");

  for (const _ of "memory: 512MB") await keyboard.press("ArrowRight");
  await keyboard.press("Backspace");
  await keyboard.type("i");
  assert.equal(await verdict(page), "Admitted | 1 admitted");
});

test("-n and --nodes reach the check", { example: "deployment" }, async (page) => {
  await edit(page, "manifests", "  namespace: acme-prod\nspec:\n  replicas: 4\n", "spec:\n");
  assert.match(await edit(page, "manifests", "Deployment", "DaemonSet"), /^Cannot check.*(-n|--nodes)$/);
  await page.locator("#namespace").fill("acme-dev");
  await page.locator("#nodes").fill("three");
  assert.equal(await verdict(page), "Cannot check | options: nodes must be a whole number");
  await page.locator("#nodes").fill("3");
  assert.equal(await verdict(page), "Admitted | 1 admitted");
  assert.deepEqual(await texts(page, ".manifest > p"), ["DaemonSet acme-dev/web create, 3 pods"]);
});

test("edits outlast another example and a reload, until a reset", {}, async (page) => {
  const refused = await edit(page, "manifests", "cpu: 1500m", "cpu: 3");
  assert.equal(refused, "Refused | 1 refused");
  await page.getByRole("radio", { name: "Node ports" }).check();
  await page.getByRole("radio", { name: "Quota fits" }).check();
  assert.equal(await verdict(page), refused);
  await page.reload();
  assert.equal(await verdict(page), refused);
  await page.getByRole("button", { name: "Reset example" }).click();
  assert.equal(await verdict(page), "Admitted | 1 admitted");
});

test("a module that fails is reported, and loaded again at the next edit", {}, async (page) => {
  await page.route("**/*.wasm", (route) =>
    route.fulfill({ contentType: "application/wasm", body: "cut short" }),
  );
  await page.reload();
  assert.match(await verdict(page), /^Cannot check \| the policy failed: .*CompileError/);
  await page.unrouteAll();
  assert.equal(await edit(page, "manifests", "1500m", "1"), "Admitted | 1 admitted");
});

test("text that looks like HTML stays text", { example: "ports" }, async (page) => {
  const html = "<img src=x onerror=alert(1)><u>";
  await edit(page, "manifests", "name: api", `name: "${html}"`);
  assert.equal((await texts(page, ".manifest b"))[0], `acme-prod/${html}`);
  assert.equal((await texts(page, ".holder"))[0], `30101 taken by services acme-prod/${html}`);
  assert((await texts(page, ".paint")).join().includes(html));
  assert.equal(await page.locator("main :is(img, u)").count(), 0);

  assert((await edit(page, "manifests", "kind: Service", `"${html}": 1\n"${html}": 2`)).includes(html));
  assert.equal(await page.locator("main :is(img, u)").count(), 0);
});

test("a narrow screen never scrolls sideways", { viewport: { width: 320, height: 640 } }, async (page) => {
  const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);
  for (const title of await texts(page, "#examples label")) {
    await page.getByRole("radio", { name: title }).check();
    await verdict(page);
    assert.equal(await overflow(), 0, title);
  }
  await edit(page, "manifests", "512MB", "512Mi");
  await edit(page, "manifests", "name: api", `name: ${"a".repeat(250)}`);
  assert.equal(await overflow(), 0);

  await page.locator("#state").scrollIntoViewIfNeeded();
  const { y = -1, height = 0 } = (await page.locator("#verdict").boundingBox()) ?? {};
  assert(y >= 0 && y + height <= 640, "the verdict is in view while editing");
});

test("the colours follow the system's theme", { colorScheme: "dark" }, async (page) => {
  const brightness = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
  assert((await brightness()) < 50);
  await page.emulateMedia({ colorScheme: "light" });
  assert((await brightness()) > 200);
});
