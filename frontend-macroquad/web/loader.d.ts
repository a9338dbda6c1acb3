// The parts of miniquad's gl.js that carom.js uses.
declare const wasm_memory: WebAssembly.Memory;
declare const importObject: WebAssembly.Imports;
declare function load(wasmPath: string): void;
