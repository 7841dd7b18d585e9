// All of a view's state is in the address, as `#view?name=value`, so that any view can be linked.
import { el } from "./dom.js";
import { placeName } from "./format.js";

/**
 * @param {string} view
 * @param {Record<string, string> | URLSearchParams} parameters
 */
export function address(view, parameters = {}) {
  const query = String(new URLSearchParams(parameters));
  return query ? `#${view}?${query}` : `#${view}`;
}

export function currentAddress() {
  const [view, ...query] = location.hash.slice(1).split("?");
  return { name: view || "overview", parameters: new URLSearchParams(query.join("?")) };
}

/** @param {import("./data.js").Loop} loop */
export function loopAddress(loop) {
  return address("loop", { rank: String(loop.rank) });
}

/** @param {import("./data.js").Loop} loop */
export function loopLink(loop) {
  return el("a", { className: "place stop", href: loopAddress(loop) }, placeName(loop));
}

/** @param {import("./data.js").Place} place */
export function sourceLink(place) {
  const href = address("source", { file: place.file, line: String(place.line) });
  return el("a", { className: "place", href }, placeName(place));
}
