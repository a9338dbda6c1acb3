// What the game needs from a browser. src/platform/web.rs declares the same functions.

const screen = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const status = /** @type {HTMLElement} */ (document.querySelector("#status"));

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

// The socket. A hidden tab gets no frames, so messages wait here for the next one.

const MAX_QUEUED = 8192;
const MAX_UNSENT_BYTES = 16384;
const REDIAL_MS = 500;
/** @type {WebSocket | undefined} */
let socket;
let dialledAt = -Infinity;
/** @type {Uint8Array[]} */
let inbox = [];
/** @type {Uint8Array<ArrayBuffer> | undefined} */
let greeting;

function dial() {
  const url = new URL("ws", location.href);
  url.protocol = url.protocol.replace("http", "ws");
  const dialled = (socket = new WebSocket(url));
  dialledAt = performance.now();
  dialled.binaryType = "arraybuffer";
  dialled.onopen = () => greeting && dialled.send(greeting);
  dialled.onmessage = ({ data }) => {
    if (inbox.push(new Uint8Array(data)) > MAX_QUEUED) inbox.shift();
  };
}

/** @param {Uint8Array<ArrayBuffer>} datagram */
function send(datagram) {
  if (socket?.readyState === WebSocket.OPEN) {
    if (socket.bufferedAmount < MAX_UNSENT_BYTES) socket.send(datagram);
    return;
  }
  greeting = datagram.slice();
  if (socket?.readyState !== WebSocket.CONNECTING && performance.now() - dialledAt > REDIAL_MS) dial();
}

// Text fields. Those that a frame does not ask for are removed at its end.

/** @type {Map<string, {input: HTMLInputElement, edited: boolean, shown: boolean}>} */
const fields = new Map();

/** @param {string} label */
function addField(label) {
  const input = document.body.appendChild(document.createElement("input"));
  const field = { input, edited: false, shown: true };
  Object.assign(input, { autocomplete: "off", autocapitalize: "off", spellcheck: false, enterKeyHint: "done" });
  input.setAttribute("aria-label", label);
  input.oninput = () => (field.edited = true);
  input.onfocus = () => input.select();
  input.onpaste = (event) => event.stopPropagation(); // or the loader would swallow it
  input.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Escape", "Tab"].includes(event.key)) return;
    event.preventDefault();
    screen.focus();
  };
  fields.set(label, field);
  return field;
}

// Sound. Browsers allow it only after a touch, a click or a key.

/** @type {AudioContext | undefined} */
let audio;
/** @type {AudioBuffer[]} */
const sounds = [];
for (const gesture of ["pointerup", "touchend", "keydown"]) {
  addEventListener(gesture, () => {
    if (navigator.userActivation?.isActive === false) return;
    (audio ??= new AudioContext()).resume();
  });
}

/** @type {Uint8Array | undefined} */
let japaneseFont;
/** @type {Promise<void> | undefined} */
let fontRequest;
/** @type {Uint8Array | undefined} */
let chosenFile;

/**
 * Storage can be switched off or full, and the game then just forgets.
 * @template T
 * @param {number} perTab
 * @param {(storage: Storage) => T} use
 * @returns {T | undefined}
 */
function withStorage(perTab, use) {
  try {
    return use(perTab ? sessionStorage : localStorage);
  } catch {
    return undefined;
  }
}

/** @type {Record<string, (...args: number[]) => unknown>} */
const host = {
  take: (at) => bytesAt(at, offered.length).set(offered),
  milliseconds: () => performance.now(),
  random: (at, length) => crypto.getRandomValues(bytesAt(at, length)),
  is_touch_screen: () => matchMedia("(pointer: coarse)").matches,

  page_url: () => offer(location.href),
  show_url: (at, length) => history.replaceState(null, "", textAt(at, length)),
  announce: (at, length) => (status.textContent = textAt(at, length)),
  load: (perTab) => offer(withStorage(perTab, (storage) => storage.getItem("carom"))),
  store: (perTab, at, length) => withStorage(perTab, (storage) => storage.setItem("carom", textAt(at, length))),

  send: (at, length) => send(bytesAt(at, length)),
  receive: () => offer(inbox.shift()),
  hang_up() {
    socket?.close();
    [socket, greeting, inbox, dialledAt] = [undefined, undefined, [], -Infinity];
  },

  field(labelAt, labelLength, valueAt, valueLength, maxLength, left, top, width, height, fontSize, focus) {
    const label = textAt(labelAt, labelLength);
    const field = fields.get(label) ?? addField(label);
    const { input, edited } = field;
    if (!edited && document.activeElement !== input) input.value = textAt(valueAt, valueLength);
    input.maxLength = maxLength;
    // Under 16 pixels, iOS zooms the page to the field.
    const font = Math.max(fontSize, 16);
    input.style.cssText = `left:${left}px;top:${top}px;width:${width}px;height:${height}px;font-size:${font}px`;
    if (focus) input.focus();
    Object.assign(field, { edited: false, shown: true });
    return offer(edited ? input.value : undefined);
  },
  end_frame() {
    document.body.classList.add("running");
    for (const [label, field] of fields) {
      if (!field.shown) {
        if (document.activeElement === field.input) screen.focus();
        field.input.remove();
        fields.delete(label);
      }
      field.shown = false;
    }
  },
  // The newer clipboard interface is missing over plain HTTP.
  copy(at, length) {
    const scratch = document.body.appendChild(document.createElement("input"));
    Object.assign(scratch, { value: textAt(at, length), readOnly: true });
    scratch.select();
    const copied = document.execCommand("copy");
    scratch.remove();
    screen.focus();
    return copied;
  },

  add_sound(at, length, sampleRate) {
    const sound = new AudioBuffer({ length, sampleRate });
    sound.copyToChannel(new Float32Array(wasm_memory.buffer, at >>> 0, length), 0);
    sounds.push(sound);
  },
  play_sound(index) {
    if (audio?.state !== "running") return;
    const source = new AudioBufferSourceNode(audio, { buffer: sounds[index] });
    source.connect(audio.destination);
    source.start();
  },
  gamepad(index) {
    const pad = navigator.getGamepads?.().filter(Boolean)[index];
    if (!pad) return offer(undefined);
    /** @type {(...buttons: number[]) => number} */
    const any = (...buttons) => Number(buttons.some((button) => pad.buttons[button]?.pressed));
    const [x = 0, y = 0] = pad.axes;
    const state = [x + any(15) - any(14), any(12) - any(13) - y, any(0, 5, 7), any(1, 9)];
    return offer(new Uint8Array(Float32Array.from(state).buffer));
  },

  japanese_font() {
    fontRequest ??= fetch("mplus1-bold.otf").then(async (response) => {
      japaneseFont = new Uint8Array(await response.arrayBuffer());
    });
    const length = offer(japaneseFont);
    japaneseFont = undefined;
    return length;
  },
  download(nameAt, nameLength, at, length) {
    const href = URL.createObjectURL(new Blob([bytesAt(at, length)]));
    Object.assign(document.createElement("a"), { href, download: textAt(nameAt, nameLength) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },
  choose_file(maxLength) {
    const picker = Object.assign(document.createElement("input"), { type: "file" });
    picker.onchange = async () => {
      const file = picker.files?.[0];
      if (file) chosenFile = new Uint8Array(await file.slice(0, maxLength + 1).arrayBuffer());
    };
    picker.click();
  },
  chosen_file() {
    const length = offer(chosenFile);
    chosenFile = undefined;
    return length;
  },
};

// A drag goes on outside the window, and a touch takes the focus back from a text field.
screen.addEventListener("pointerdown", (event) => {
  screen.setPointerCapture(event.pointerId);
  screen.focus();
});
// Another room's link, pasted into this tab.
addEventListener("hashchange", () => {
  withStorage(1, (storage) => storage.removeItem("carom"));
  location.reload();
});

Object.assign(importObject.env, host);
load("carom.wasm");
