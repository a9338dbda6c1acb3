// A server, and a proxy before it that can go wrong. `carom` and `carom-server` must be on the PATH.

import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { createInterface } from "node:readline";

// Not localhost, so that the page gets only what plain HTTP allows, as on a home network.
export const HOST = "carom.test";

/** Starts a program that lasts as long as the test, at most. */
export function start(t, program, ...args) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", ["bot", "watch"].includes(args[0]) ? "ignore" : "inherit"] });
  t.after(() => child.kill("SIGKILL"));
  return child;
}

/** Starts a server of the page, and gives it with its addresses once it listens. */
export async function startServer(t, ...flags) {
  const server = start(t, "carom-server", "--web", "../target/web", "--log", "error", ...flags);
  const addresses = {};
  for await (const line of createInterface(server.stdout)) {
    const [, kind, address] = line.match(/^listening on (\w+) (\S+)/) ?? [];
    if (!kind) break;
    addresses[kind] = address;
  }
  server.stdout.resume();
  return { server, addresses };
}

/** Starts a site that lasts as long as the test. */
export async function openSite(t, rules = "tests/corridor.toml", ...moreFlags) {
  const run = (...command) => start(t, ...command);
  const flags = "--listen 127.0.0.1:0 --http 127.0.0.1:0 --drain 0";
  const { server, addresses } = await startServer(t, ...flags.split(" "), "--rules", rules, ...moreFlags);
  const [host, port] = addresses.http.split(":");

  const site = {
    run,
    server,
    addresses,
    refusesSockets: false,
    /** Paths whose downloads break off halfway. */
    cut: new Set(),
    /** The size of each download, by path. */
    served: new Map(),
    bot: (room, ...args) => run("carom", "bot", "--server", addresses.udp, "--room", room, "--json", ...args),
    /** Drops all data on the WebSockets that are open, and closes none, as a change of network does. */
    deafen: () => sockets.forEach((socket) => socket.unpipe().resume()),
  };
  const sockets = [];
  const proxy = http.createServer((request, response) => {
    const { url: path, method, headers } = request;
    const forwarded = http.request({ host, port, path, method, headers }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers);
      if (site.cut.has(path)) return answer.once("data", (part) => response.write(part.subarray(0, 50), () => response.destroy()));
      site.served.set(path, Number(answer.headers["content-length"] ?? 0));
      answer.pipe(response);
    });
    forwarded.on("error", () => response.destroy()).end();
  });
  proxy.on("upgrade", ({ url, headers }, near) => {
    if (site.refusesSockets) return near.destroy();
    const far = net.connect({ host, port, noDelay: true });
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    // As a tunnel does. The page then stays on its WebSocket, unless the server has --advertise.
    lines.push("x-forwarded-for: 203.0.113.1\r\n");
    far.write(`GET ${url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    near.pipe(far).pipe(near);
    far.on("error", () => near.destroy());
    near.on("error", () => far.destroy());
    sockets.push(near, far);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    sockets.forEach((socket) => socket.destroy());
    proxy.close().closeAllConnections();
  });
  return Object.assign(site, { url: `http://${HOST}:${proxy.address().port}/` });
}
