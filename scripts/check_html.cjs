// The browser's part of check-html.sh. Takes the page's path, and puts screenshots beside it.
const assert = require("node:assert/strict");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const VIEWS = [
  { name: "light", width: 1100, colorScheme: "light" },
  { name: "dark", width: 1100, colorScheme: "dark" },
  { name: "phone", width: 360, colorScheme: "light" },
];

async function check(browser, file, { name, width, colorScheme }) {
  const page = await browser.newPage({ viewport: { width, height: 850 }, colorScheme, offline: true });
  const address = pathToFileURL(file).href;
  const complaints = [];
  page.on("request", (request) => request.url() === address || complaints.push(request.url()));
  page.on("console", (message) => complaints.push(message.text()));
  await page.goto(address);
  const beside = (image) => path.join(path.dirname(file), `${image}.png`);
  await page.screenshot({ path: beside(name), fullPage: true });
  if (name === "light") await page.screenshot({ path: beside("top") });

  const seen = await page.evaluate(() => ({
    width: document.documentElement.scrollWidth,
    brightness: Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]),
    drawn: ["polyline", "rect"].every((shape) => document.querySelector(shape)?.getBoundingClientRect().width > 20),
  }));
  assert.deepEqual(complaints, [], `${name}: requests or console messages`);
  assert.ok(seen.width <= width, `${name}: the page scrolls sideways`);
  assert.ok(seen.drawn, `${name}: a chart is missing`);
  assert.equal(seen.brightness < 128, colorScheme === "dark", `${name}: the wrong colour scheme`);
  console.log(`${name}: ok`);
}

(async () => {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
  try {
    for (const view of VIEWS) await check(browser, path.resolve(process.argv[2]), view);
  } finally {
    await browser.close();
  }
})();
