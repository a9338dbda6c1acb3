// The page in a real Chromium, as a phone. `carom` and `carom-server` must be on the PATH.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const timeout = 90_000;
// Not localhost, so that the page gets only what plain HTTP allows, as on a home network.
const host = "carom.test";
const children = [];
const addresses = {};
let browser;

function run(program, ...args) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  children.push(child);
  return child;
}

before(async () => {
  const flags = "--listen 127.0.0.1:0 --http 127.0.0.1:0 --web ../target/web --rules tests/corridor.toml --log warn";
  for await (const line of createInterface(run("carom-server", ...flags.split(" ")).stdout)) {
    const [, kind, address] = line.match(/^listening on (\w+) (\S+)/) ?? [];
    addresses[kind] = address;
    if (addresses.udp && addresses.http) break;
  }
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-quic", "--enable-unsafe-swiftshader", "--no-proxy-server", `--host-resolver-rules=MAP ${host} 127.0.0.1`],
  });
});

after(async () => {
  children.forEach((child) => child.kill("SIGKILL"));
  await browser?.close();
});

/** Opens the page on a phone of its own. The test fails on any error in its console. */
async function open(t, fragment = "") {
  const context = await browser.newContext({ viewport: { width: 360, height: 660 }, hasTouch: true, isMobile: true });
  const page = await context.newPage();
  const errors = [];
  const downloads = new Map();
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("response", (response) => downloads.set(response.url(), Number(response.headers()["content-length"])));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(`http://${addresses.http.replace("127.0.0.1", host)}/${fragment}`);
  await page.waitForSelector("body.running");

  const devtools = await context.newCDPSession(page);
  const touch = (type, ...touchPoints) => devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  const announced = async (text) => page.getByRole("status").filter({ hasText: text }).textContent({ timeout });
  async function taps(count, x = 180, y = 330) {
    for (let tap = 0; tap < count; tap++) {
      await Promise.all([touch("touchStart", { x, y }), touch("touchEnd")]);
      await sleep(200);
    }
  }
  async function drag(y) {
    await touch("touchStart", { x: 180, y: 330 });
    await touch("touchMove", { x: 180, y });
    await sleep(600);
    await touch("touchEnd");
  }
  return { page, downloads, announced, taps, drag };
}

test("a room link plays by touch against a UDP client, and survives a reload", { timeout }, async (t) => {
  const room = "金曜 & co";
  const { page, announced, taps, drag } = await open(t, `#room=${encodeURIComponent(room)}`);
  const bot = json(run("carom", "bot", "--server", addresses.udp, "--room", room, "--json").stdout);
  await announced("Playing");

  // Only the first and the last shots face the bot.
  await taps(1);
  await drag(500);
  await taps(2);
  const view = await page.evaluate(() => [scrollX, scrollY, visualViewport.pageTop, visualViewport.scale]);
  assert.deepEqual(view, [0, 0, 0, 1], "a drag or a double tap moved the page");
  await page.reload();
  await announced("Playing");
  await drag(160);
  await taps(4);

  const { ticks, health, checksum, seat, reason, hits } = await bot;
  assert.match(await announced("checksum"), new RegExp(`tick ${ticks}, health ${health.join(":")}, checksum ${checksum}`));
  assert.deepEqual([reason, health[seat], hits.disputed], ["time", 1000 - 5, 0]);

  await sleep(2000);
  const saved = page.waitForEvent("download");
  for (const key of ["ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  const replay = await (await saved).path();
  assert.equal((await json(run("carom", "verify", "--json", replay).stdout)).checksum, checksum);
});

test("the title is a small download, and takes and remembers a Japanese name", { timeout }, async (t) => {
  const { page, downloads, announced, taps } = await open(t);
  const name = page.getByLabel("Name");
  assert.match(await name.inputValue(), /^\w+ \w+$/);
  const bytes = [...downloads.values()].reduce((sum, size) => sum + size);
  t.diagnostic(`${bytes} bytes downloaded`);
  assert.ok(bytes < 1_500_000);
  assert.ok(![...downloads.keys()].some((url) => url.includes("mplus")));

  // A phone raises its keyboard when a tap puts the focus in a real text field.
  await name.tap();
  await page.keyboard.insertText("さくら");
  await page.waitForFunction(() => localStorage.carom.includes("さくら"));
  await page.reload();
  assert.equal(await name.inputValue(), "さくら");

  const font = page.waitForResponse(/mplus/);
  await taps(1, 180, 475); // Practice: Normal
  await announced("さくら against Normal bot");
  assert.ok((await font).ok());
});

test("a gamepad works the menus, and the game sounds until it is muted", { timeout }, async (t) => {
  const { page, announced } = await open(t);
  await page.evaluate(() => {
    window.pad = { axes: [0, 0], buttons: [] };
    navigator.getGamepads = () => [null, window.pad];
    window.sounds = 0;
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function () {
      window.sounds++;
      start.call(this);
    };
  });
  const hold = (state) =>
    page.evaluate(async (state) => {
      Object.assign(window.pad, { axes: [0, 0], buttons: [] }, state);
      for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
    }, state);
  const [down, fire] = [{ axes: [0, 1] }, { buttons: [{ pressed: true }] }];
  await page.keyboard.press("x"); // a browser wants a key or a touch before it plays sound
  for (const state of [down, {}, down, {}, fire]) await hold(state);
  await announced("against Easy bot");
  await page.waitForFunction(() => window.sounds > 10);

  await page.keyboard.press("m");
  await hold(fire);
  const heard = await page.evaluate(() => window.sounds);
  await sleep(1000);
  assert.equal(await page.evaluate(() => window.sounds), heard);
});

test("a reload while waiting in a room does not start a match against oneself", { timeout }, async (t) => {
  const { page, announced } = await open(t, "#room=lonely");
  await sleep(1000);
  await page.reload();
  await sleep(2000);
  run("carom", "bot", "--server", addresses.udp, "--room", "lonely", "--name", "Friend");
  assert.match(await announced("Playing"), /Friend/);
});
