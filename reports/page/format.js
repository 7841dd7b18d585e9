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

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {import("./data.js").Dependence} dependence */
export function distances(dependence) {
  const limit = pageData.exact_distance;
  const ends = [dependence.min_distance, dependence.max_distance].map((distance) =>
    distance > limit ? `over ${whole(limit)}` : whole(distance),
  );
  return [...new Set(ends)].join(" to ");
}

/** @param {import("./data.js").Place} place */
export function placeName(place) {
  return `${place.file}:${place.line}`;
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
