import { pageData } from "./data.js";

const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} value */
export function whole(value) {
  return wholeNumbers.format(value);
}

/**
 * A share never rounds to none or all unless it is that.
 * @param {number} share
 */
export function percent(share) {
  if (share > 0 && share < 0.0001) return "<0.01%";
  if (share > 0.99 && share < 1) return ">99%";
  return `${Number((share * 100).toPrecision(2))}%`;
}

/** @param {number} factor */
export function times(factor) {
  return `${factor.toFixed(factor < 1.095 ? 2 : factor < 9.95 ? 1 : 0)}×`;
}

/**
 * @param {string} text
 * @param {number} most
 */
export function clipped(text, most) {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/**
 * "line 4", "lines 4–6, 9".
 * @param {number[]} lines
 */
export function lineRanges(lines) {
  const all = new Set(lines);
  const sorted = [...all].sort((a, b) => a - b);
  const lasts = sorted.filter((line) => !all.has(line + 1));
  const ranges = sorted
    .filter((line) => !all.has(line - 1))
    .map((first, index) => (first === lasts[index] ? first : `${first}–${lasts[index]}`));
  if (ranges.length > 4) return `lines ${sorted[0]}…${sorted.at(-1)}`;
  return `${all.size === 1 ? "line" : "lines"} ${ranges.join(", ")}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {Dependence} dependence */
export function distances(dependence) {
  const limit = pageData.exact_distance;
  const ends = [dependence.min_distance, dependence.max_distance].map((distance) =>
    distance > limit ? `over ${whole(limit)}` : whole(distance),
  );
  return [...new Set(ends)].join(" to ");
}

/** @param {Place} place */
export function placeName(place) {
  return `${place.file}:${place.line}`;
}

/** @param {Place} place */
export function shortName(place) {
  return placeName(place).replace(/.*\//, "");
}

/**
 * As it would be typed in a shell.
 * @param {string[]} command
 */
export function commandLine(command) {
  return command
    .map((word) => (/^[\w./:=,+@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}
