// The parts of miniquad's gl.js that the page uses.
declare const canvas: HTMLCanvasElement;
declare const gl: WebGLRenderingContext;
declare const importObject: WebAssembly.Imports;
declare let wasm_memory: WebAssembly.Memory;
declare let wasm_exports: Record<string, (...args: (number | boolean)[]) => number | undefined>;
declare function init_webgl(version: number): void;
declare function into_sapp_keycode(code: string): number;

// From index.html.
declare let hasScripts: boolean;
declare function complain(text: string): void;
