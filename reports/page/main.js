// Shows the view that the address names, and handles the keys that work everywhere.
import { report } from "./data.js";
import { el, part } from "./dom.js";
import { address, currentAddress } from "./links.js";
import { loopView } from "./loop.js";
import { loopsView } from "./loops.js";
import { opportunitiesView } from "./opportunities.js";
import { overviewView } from "./overview.js";
import { regionsView } from "./regions.js";
import { runsView } from "./runs.js";
import { sourceView } from "./source.js";
import { speculationView } from "./speculation.js";
import { emptyState } from "./widgets.js";

/**
 * A view with a `tab` appears in the header; any other shows the tab that it lies `under`.
 * @type {{name: string, render: (parameters: URLSearchParams) => Node, tab?: string, under?: string}[]}
 */
const views = [
  { name: "overview", render: overviewView, tab: "Overview" },
  { name: "opportunities", render: opportunitiesView, tab: "Opportunities" },
  { name: "loops", render: loopsView, tab: "Loops" },
  { name: "speculation", render: speculationView, tab: "Speculation" },
  { name: "tasks", render: regionsView, tab: "Tasks and pipelines" },
  { name: "runs", render: runsView, tab: "Runs" },
  { name: "legend", render: legendView, tab: "Legend" },
  { name: "loop", render: loopView, under: "loops" },
  { name: "source", render: sourceView, under: "loops" },
];
const tabs = views.filter((view) => view.tab);

function legendView() {
  return /** @type {HTMLTemplateElement} */ (part("#legend")).content.cloneNode(true);
}

function showView() {
  const { name, parameters } = currentAddress();
  const view = views.find((each) => each.name === name);
  const links = tabs.map((each) => {
    const ariaCurrent = each.name === (view?.under ?? name) ? "page" : null;
    return el("a", { href: address(each.name), ariaCurrent }, each.tab ?? "");
  });
  part("nav").replaceChildren(...links);
  const main = part("main");
  main.replaceChildren(
    view?.render(parameters) ?? emptyState("This report has no such view. Pick one above."),
  );
  document.title = `${main.querySelector("h1")?.textContent ?? "Report"} · dp-hybrid`;
  main.focus({ preventScroll: true });
  main.querySelector(".choices [aria-current]")?.scrollIntoView({ block: "nearest" });
  scrollTo(0, 0);
  main.querySelector(".arrival")?.scrollIntoView({ block: "center" });
}

/**
 * Unlike a change of `location`, this has shown the view when it returns.
 * @param {string} name
 */
function goTo(name) {
  if (currentAddress().name === name) return;
  history.pushState(null, "", address(name));
  showView();
}

/** @param {number} step */
function moveFocus(step) {
  const stops = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".stop")]);
  stops[stops.findIndex((stop) => stop === document.activeElement) + step]?.focus();
}

function switchTheme() {
  document.documentElement.classList.toggle("dark");
}

/** @type {Record<string, (() => void) | undefined>} */
const keys = {
  ...Object.fromEntries(tabs.map(({ name }, index) => [index + 1, () => goTo(name)])),
  "/": () => {
    goTo("loops");
    part("input[type=search]")?.focus();
  },
  "?": () => goTo("legend"),
  j: () => moveFocus(1),
  k: () => moveFocus(-1),
  n: () => part("a[rel=next]")?.click(),
  p: () => part("a[rel=prev]")?.click(),
  t: switchTheme,
};

/** @param {KeyboardEvent} event */
function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target instanceof HTMLInputElement && event.target.type === "search";
  const leaveSearch = event.key === "Enter" || event.key === "ArrowDown" ? keys.j : undefined;
  const action = typing ? leaveSearch : keys[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

if (matchMedia("(prefers-color-scheme: dark)").matches) switchTheme();
Object.assign(part("#warning"), { textContent: report.warning, hidden: !report.warning });
part("#theme").addEventListener("click", switchTheme);
addEventListener("keydown", handleKey);
addEventListener("hashchange", showView);
showView();
