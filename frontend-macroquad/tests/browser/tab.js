// A real browser, named by $BROWSER_NAME, and a player's ways with one of its tabs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import puppeteer from "puppeteer-core";
import { HOST } from "./site.js";

const PATIENCE_MS = 60_000;
/** Firefox reports a broken socket or font as an error of the page, though the page has dealt with it. */
const NOTICE = /connection to .*ws:|downloadable font/;
export const PHONE = { width: 320, height: 568 };

export function find(...programs) {
  const found = execFileSync("sh", ["-c", 'for name; do command -v "$name"; done; true', "sh", ...programs]);
  return String(found).split("\n")[0] || assert.fail(`${programs[0]} is not on the PATH`);
}

export function launch() {
  if (process.env.BROWSER_NAME === "firefox") {
    return puppeteer.launch({
      browser: "firefox",
      executablePath: process.env.FIREFOX ?? find("firefox-esr", "firefox"),
      // With no display it has no WebGL.
      headless: false,
      extraPrefsFirefox: {
        "network.dns.localDomains": HOST,
        "network.proxy.type": 0,
        "dom.security.https_first": false,
        "webgl.force-enabled": true,
        "layout.frame_rate": 30,
      },
    });
  }
  const rules = `--host-resolver-rules=MAP ${HOST} 127.0.0.1, MAP * ~NOTFOUND`;
  return puppeteer.launch({
    executablePath: process.env.CHROMIUM ?? find("chromium"),
    args: ["--disable-quic", "--enable-unsafe-swiftshader", "--no-proxy-server", rules, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
  });
}

/** Asks until the answer is true. A page that is reloading has no answer yet. */
export async function until(ask, describe = () => String(ask)) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
    const answer = await Promise.resolve(ask()).catch(() => undefined);
    if (answer) return answer;
  }
  assert.fail(`waited in vain for ${await describe()}`);
}

/** Opens a tab. The test fails on any error that the page does not catch. */
export async function openTab(t, context, url, prepare) {
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", ({ message }) => NOTICE.test(message) || errors.push(message));
  t.after(() => assert.deepEqual(errors, []));
  await page.setViewport({ ...PHONE, hasTouch: true });
  if (prepare) await page.evaluateOnNewDocument(prepare);
  await page.goto(url);

  const status = () => page.$eval("#status", (line) => line.textContent);
  const frames = (count = 2) =>
    page.evaluate(async (count) => {
      while (count--) await new Promise(requestAnimationFrame);
    }, count);
  /** The middle of a widget. */
  const place = (label, state = ":not(.settling) > :enabled") =>
    until(
      () =>
        page.$$eval(
          `#widgets${state}`,
          (widgets, label) => {
            const found = widgets.find((widget) => (widget.ariaLabel ?? widget.textContent).startsWith(label));
            const box = found?.getBoundingClientRect();
            return box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
          },
          label,
        ),
      async () => `"${label}" on "${await status()}"`,
    );
  const tapAt = ({ x, y }) => page.touchscreen.tap(Math.round(x), Math.round(y));
  return {
    page,
    errors,
    status,
    frames,
    place,
    tapAt,
    tap: async (label) => tapAt(await place(label)),
    sees: (words) =>
      until(
        async () => (await status()).includes(words) && status(),
        async () => `"${words}" in "${await status()}"`,
      ),
    field: (label) => page.$eval(`input[aria-label=${label}]`, (input) => input.value),
    hash: () => page.evaluate(() => decodeURIComponent(location.hash)),
    async keys(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    /** A blank page packs into almost nothing. */
    isDrawn: async () => (await page.screenshot()).length > 15_000,
  };
}
