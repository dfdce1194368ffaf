// Paints in Chromium as a user would. browser_test.go starts it, and then checks the files.
// Its arguments are the browser, the page's address, and a JSON list of strokes for each class.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [executablePath, address, strokesText] = process.argv.slice(2);
const strokes = JSON.parse(strokesText);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-background-networking"] });
const context = await browser.newContext({ viewport: { width: 1280, height: 720 }, hasTouch: true });
context.setDefaultTimeout(60_000);
const faults = [];
context.on("weberror", (fault) => assert.fail(fault.error()));
context.on("console", (line) => line.type() === "error" && faults.push(line.text()));
context.on("request", (request) => request.url().startsWith(address) || faults.push(`it fetched ${request.url()}`));

async function open() {
  const opened = await context.newPage();
  await opened.goto(address);
  await opened.waitForSelector(".pixels .leaflet-tile-loaded");
  return opened;
}

/** Where a pixel of the first tile is on the screen. */
async function onScreen(tab, [x, y]) {
  const tile = await tab.locator(".pixels canvas").boundingBox();
  return [tile.x + ((x + 0.5) * tile.width) / 512, tile.y + ((y + 0.5) * tile.height) / 512];
}

/** Waits until a layer has a colour at a pixel, or has none. */
function shows(tab, layer, at, colour) {
  return tab.waitForFunction(
    ([selector, [x, y], wanted]) => {
      const [red, green, blue, opacity] = document.querySelector(selector)?.getContext("2d").getImageData(x, y, 1, 1).data ?? [];
      return (opacity === 0 ? null : [red, green, blue].join()) === wanted;
    },
    [`.${layer} canvas`, at, colour],
  );
}

const COLOURS = ["59,158,255", "255,138,61"];
const page = await open();
await page.getByText("Three steps to a model").waitFor();
for (const [label, lines] of strokes.entries()) {
  await page.keyboard.press(`${label + 1}`);
  for (const [from, to] of lines) {
    await page.mouse.move(...(await onScreen(page, from)));
    await page.mouse.down();
    await page.mouse.move(...(await onScreen(page, to)), { steps: 3 });
    await page.mouse.up();
  }
}
const painted = strokes.map(([[from]]) => from);
for (const [label, at] of painted.entries()) await shows(page, "answer", at, COLOURS[label]);

// A second tab has the strokes, and follows a finger, a polygon and their undoing in the first.
const second = await open();
await shows(second, "labels", painted[1], COLOURS[1]);
await page.touchscreen.tap(...(await onScreen(page, [3, 3])));
await shows(second, "labels", [3, 3], COLOURS[1]);
await page.keyboard.press("Control+z");
await shows(second, "labels", [3, 3], null);
await page.keyboard.press("p");
for (const corner of [
  [0, 0],
  [12, 0],
  [0, 12],
]) {
  await page.mouse.click(...(await onScreen(page, corner)));
}
await page.keyboard.press("Enter");
await shows(second, "labels", [3, 3], COLOURS[1]);
await page.keyboard.press("Control+z");
await shows(second, "labels", [3, 3], null);

const name = "<img src=x> & 'co'";
await page.getByRole("button", { name: "Rename object" }).click();
await page.keyboard.type(`${name}\n`);
await second.getByText(name, { exact: true }).waitFor();

await page.getByRole("button", { name: "Label all images" }).click();
await page.getByRole("cell", { name }).waitFor();
assert.match(await page.locator("dialog pre").innerText(), /^potts run sketch --data .*\npotts predict /);

await browser.close();
assert.deepEqual(faults, []);
