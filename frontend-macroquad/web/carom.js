// Starts the game, and gives it what it needs from a browser. src/platform/web/host.rs declares the
// same functions.

import { showLink } from "./address.js";
import { caromSocket } from "./carom-socket.js";
import { chooseFile, copy, pressFocused, show } from "./elements.js";
import { events, files } from "./events.js";
import { fetchWhole } from "./fetching.js";
import { fitCanvas, run } from "./frames.js";
import { gamepad, listen } from "./input.js";
import * as sound from "./sound.js";
import * as storage from "./storage.js";

/** @type {(at: number, length: number) => Uint8Array<ArrayBuffer>} */
const bytesAt = (at, length) => new Uint8Array(wasm_memory.buffer, at >>> 0, length);
/** @type {(at: number, length: number) => string} */
const textAt = (at, length) => new TextDecoder().decode(bytesAt(at, length));

/** @type {Uint8Array} */
let offered = new Uint8Array();

/**
 * Holds a result until `take` copies it into the game's memory.
 * @param {Uint8Array | string | null | undefined} result
 * @returns {number} its length, or -1 for none
 */
function offer(result) {
  if (result == null) return -1;
  offered = typeof result === "string" ? new TextEncoder().encode(result) : result;
  return offered.length;
}

/** The font, between its arrival and the game's taking it. @type {Uint8Array[]} */
const fonts = [];
/** @type {Promise<unknown> | undefined} */
let fontRequest;

/** @type {Record<string, (...args: number[]) => unknown>} */
const host = {
  // These two take the place of the loader's.
  setup_canvas_size: fitCanvas,
  run_animation_loop() {
    listen(pressFocused);
    run();
  },

  take: (at) => bytesAt(at, offered.length).set(offered),
  milliseconds: () => performance.now(),
  is_touch_screen: () => matchMedia("(pointer: coarse)").matches,
  pixel_ratio: () => devicePixelRatio,
  page_url: () => offer(location.href),

  next_event: () => offer(JSON.stringify(events.shift())),
  chosen_file: () => offer(files.shift()),
  gamepad: (index) => offer(JSON.stringify(gamepad(index))),
  show(at, length) {
    const outline = JSON.parse(textAt(at, length));
    show(outline);
    showLink(outline.link, outline.nested);
  },
  copy: (at, length) => copy(textAt(at, length)),
  choose_file: chooseFile,

  read: (at, length) => offer(storage.read(textAt(at, length))),
  write: (nameAt, nameLength, at, length) => storage.write(textAt(nameAt, nameLength), bytesAt(at, length)),
  rename: (at, length, toAt, toLength) => storage.rename(textAt(at, length), textAt(toAt, toLength)),
  remove: (at, length) => storage.remove(textAt(at, length)),
  list: () => offer(JSON.stringify(storage.list())),
  download: (nameAt, nameLength, at, length) => storage.download(textAt(nameAt, nameLength), bytesAt(at, length)),

  add_sound: (at, length, rate) => sound.add(new Float32Array(wasm_memory.buffer, at >>> 0, length), rate),
  play_sound: sound.play,
  japanese_font() {
    fontRequest ??= fetchWhole("mplus1-bold.otf", async (bytes) => {
      // The page's fields use it too. Firefox may pass half a file as whole, which fails here.
      document.fonts.add(await new FontFace("Japanese", bytes.slice()).load());
      fonts.push(bytes);
    });
    return offer(fonts.shift());
  },
};

async function start() {
  if (typeof WebAssembly === "undefined") return complain("Carom needs WebAssembly, which this browser has switched off.");
  // The shader smooths its own edges. The loader is later given this same context.
  const graphics = canvas.getContext("webgl", { antialias: false, depth: false, alpha: false });
  if (!graphics) return complain("Carom needs WebGL, which this browser has switched off or lacks.");
  const module = await fetchWhole("carom.wasm", WebAssembly.compile, (cause) =>
    complain(`Could not load carom.wasm: ${cause}. Trying again…`),
  );
  const imports = { env: { ...importObject.env, ...host }, ...caromSocket(() => wasm_memory) };
  const { exports } = await WebAssembly.instantiate(module, imports);
  wasm_exports = /** @type {typeof wasm_exports} */ (exports);
  wasm_memory = /** @type {WebAssembly.Memory} */ (exports.memory);
  while (wasm_exports.is_seat_in_doubt()) await new Promise((resolve) => setTimeout(resolve, 100));
  wasm_exports.main();
}

// Without the loader, index.html tries again.
hasScripts = typeof importObject !== "undefined";
if (hasScripts) start().catch((error) => complain(`Carom could not start: ${error}`));
