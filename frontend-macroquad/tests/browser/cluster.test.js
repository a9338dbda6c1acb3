// A page in a cluster of two servers. The ports are fixed, so it is for use inside .ci/isolated.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { HOST, start, startServer } from "./site.js";
import { find, launch, openTab, until } from "./tab.js";
import { ADDRESS, figure } from "./webrtc.js";

async function startMember(t, key, number) {
  const flags = `--cluster redis://127.0.0.1 --rules tests/endless.toml --listen ${ADDRESS}:0 --metrics 127.0.0.1:0`;
  const site = `${HOST}:808${number}`;
  const web = ["--http", `127.0.0.1:808${number}`, "--advertise-ws", `ws://${site}/ws`];
  const { server, addresses } = await startServer(t, ...flags.split(" "), "--key", key, ...web);
  const metrics = async () => (await fetch(`http://${addresses.metrics}/metrics`)).text();
  return {
    server,
    url: `http://${site}/`,
    call: (command) => start(t, "carom", command, "--server", addresses.udp, "--room", "den", "--json"),
    has: (name, value) =>
      until(
        async () => new RegExp(`^carom_${name} ${value}$`, "m").test(await metrics()),
        () => `${name} to be ${value} on server ${number}`,
      ),
  };
}

test("a page is sent to its room's server, returns there after a reload, and follows a handover", async (t) => {
  const [browser, folder] = await Promise.all([launch(), mkdtemp(join(tmpdir(), "carom-"))]);
  t.after(() => Promise.all([browser.close(), rm(folder, { recursive: true })]));
  start(t, find("valkey-server", "redis-server"), "--bind", "127.0.0.1", "--save", "", "--dir", folder).stdout.resume();

  // The room is opened while there is only one server to have it.
  const far = await startMember(t, join(folder, "key"), 1);
  await far.has("cluster_servers", 1);
  const bot = far.call("bot");
  await far.has("store_requests_total", "[1-9]\\d*");
  const near = await startMember(t, join(folder, "key"), 2);
  await near.has("cluster_servers", 2);

  const tab = await openTab(t, browser, `${near.url}#room=den`);
  async function playsAt(member) {
    await member.has("matches_running", 1);
    await tab.sees("Playing");
    await until(async () => (await figure(tab, "connection")) === "WebRTC", () => "WebRTC");
  }
  await playsAt(far);
  await tab.page.reload();
  await far.has("rejoins_total", "[1-9]");
  await playsAt(far);

  const watched = json(near.call("watch").stdout);
  await far.has("spectators", 1);
  far.server.kill();
  assert.deepEqual(await once(far.server, "exit"), [0, null]);
  await near.has("matches_resumed_total", 1);
  await near.has("spectators", 1);
  await playsAt(near);

  bot.kill();
  const { checksum, ranks } = await watched;
  assert.deepEqual(ranks, [2, 1]);
  await tab.sees(`checksum ${checksum}`);
});
