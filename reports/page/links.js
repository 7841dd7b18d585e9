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

/**
 * Notes a change of the current view's state in the address, without showing the view anew.
 * @param {URLSearchParams} state
 * @param {Record<string, string>} changes An empty value removes the parameter.
 */
export function remember(state, changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) state.set(name, value);
    else state.delete(name);
  }
  history.replaceState(null, "", address(currentAddress().name, state));
}

/** @param {Loop} loop */
export function loopAddress(loop) {
  return address("loop", { rank: String(loop.rank) });
}

/** @param {Region} region */
export function regionAddress({ tasks }) {
  return address("tasks", { region: String(tasks.region) });
}

/**
 * @param {Place} place
 * @param {string} href
 */
export function placeLink(place, href) {
  return el("a", { className: "place stop", href }, placeName(place));
}

/** @param {Loop} loop */
export function loopLink(loop) {
  return placeLink(loop, loopAddress(loop));
}

/**
 * @param {Place} place
 * @param {(place: Place) => string} nameOf
 */
export function sourceLink(place, nameOf = placeName) {
  const href = address("source", { file: place.file, line: String(place.line) });
  return el("a", { className: "place", href }, nameOf(place));
}
