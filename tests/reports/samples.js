import { execFileSync } from "node:child_process";

export const sampleNames = ["typical", "awkward", "large", "empty"];

/** CTest names the program in RENDER_SAMPLE. */
export function renderSample(name, format) {
  return execFileSync(process.env.RENDER_SAMPLE, [name, format], { maxBuffer: Infinity });
}
