// A site whose UDP port is forwarded, for use inside .ci/isolated.

import dgram from "node:dgram";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openSite } from "./site.js";
import { until } from "./tab.js";

export const ADDRESS = "10.77.0.2";

/** Starts a site whose matches last this many seconds. Its `port` forwards to `port.to` until it `isCut`. */
export async function openForwardedSite(t, seconds) {
  const [front, backs] = [dgram.createSocket("udp4"), new Map()];
  await once(front.bind(0, ADDRESS), "listening");
  const port = { address: `${ADDRESS}:${front.address().port}`, to: "", isCut: false };
  front.on("message", (datagram, client) => {
    if (!backs.has(client.port)) {
      const back = dgram.createSocket("udp4").bind(0, "127.0.0.1");
      back.on("message", (reply) => port.isCut || front.send(reply, client.port, client.address));
      backs.set(client.port, back);
    }
    if (!port.isCut) backs.get(client.port).send(datagram, Number(port.to.split(":")[1]), "127.0.0.1");
  });
  const folder = await mkdtemp(join(tmpdir(), "carom-"));
  t.after(() => {
    [front, ...backs.values()].forEach((socket) => socket.close());
    return rm(folder, { recursive: true });
  });

  const rules = join(folder, "timed.toml");
  await writeFile(rules, `[ship]\nhealth = 1000\n[bullet]\ndamage = 1\n[match]\ntime_limit = ${seconds}\n`);
  const site = await openSite(t, rules, "--advertise", port.address);
  port.to = site.addresses.udp;
  return Object.assign(site, { port });
}

/** One of the overlay's figures, as it stands now. */
export async function figure(tab, name) {
  const read = async () => (await tab.status()).match(new RegExp(`${name}: (\\w+)`))?.[1];
  await tab.keys("n");
  const value = await until(read);
  await tab.keys("n");
  await until(async () => !(await read()));
  return value;
}
