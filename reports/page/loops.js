// The table of all loops, with its search, filter and order kept in the address.
import { nearMissOf, report, tripCount, verdictCounts } from "./data.js";
import { el, inBatches, prose } from "./dom.js";
import { counted, placeName, whole } from "./format.js";
import { loopLink, remember } from "./links.js";
import { emptyState, evidenceMark, shareBar, verdictBadge } from "./widgets.js";

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(loop: Loop) => Node | string} cell
 * @property {(loop: Loop) => number | string} key
 * @property {boolean} [largestFirst]
 */

/** @type {Record<string, Column>} */
const columns = {
  rank: { title: "Rank", cell: (loop) => String(loop.rank), key: (loop) => loop.rank },
  place: {
    title: "Loop",
    cell: (loop) =>
      el(
        "div",
        {},
        loopLink(loop),
        el("div", { className: "aside function", title: loop.function }, loop.function),
      ),
    key: placeName,
  },
  verdict: {
    title: "Verdict",
    cell: (loop) =>
      el(
        "div",
        {},
        verdictBadge(loop.verdict),
        loop.speculation.candidate && el("div", "aside", "could speculate"),
        nearMissOf(loop) && el("div", "aside", "near miss"),
      ),
    key: (loop) => verdictCounts.findIndex(({ verdict }) => verdict === loop.verdict),
  },
  basis: { title: "Evidence", cell: evidenceMark, key: (loop) => loop.evidence },
  coverage: {
    title: "Coverage",
    cell: (loop) => shareBar(loop.coverage, loop.verdict),
    key: (loop) => loop.coverage,
    largestFirst: true,
  },
  trips: {
    title: "Trip count",
    cell: (loop) => whole(tripCount(loop)),
    key: tripCount,
    largestFirst: true,
  },
  invocations: {
    title: "Invocations",
    cell: (loop) => whole(loop.invocations),
    key: (loop) => loop.invocations,
    largestFirst: true,
  },
  blocker: { title: "Main blocker", cell: mainBlocker, key: (loop) => loop.blockers.length },
};

const naturalOrder = new Intl.Collator("en", { numeric: true });

/** @param {Loop} loop */
function mainBlocker({ blockers: [main, ...rest] }) {
  if (!main) return "";
  return el(
    "span",
    {},
    prose(main.label),
    rest.length > 0 && el("span", "aside", ` +${rest.length} more`),
  );
}

/** @param {URLSearchParams} state */
function orderOf(state) {
  const name = Object.keys(columns).find((each) => each === state.get("sort")) ?? "rank";
  return { name, descending: Boolean(columns[name].largestFirst) !== state.has("reverse") };
}

/** @param {Loop} loop */
function searchText(loop) {
  const variables = loop.reductions.map((reduction) => reduction.variable);
  const blockers = loop.blockers.map((blocker) => blocker.label);
  return [placeName(loop), loop.function, loop.verdict, loop.evidence, ...variables, ...blockers]
    .join(" ")
    .toLowerCase();
}

/** @param {URLSearchParams} state */
function selectLoops(state) {
  const words = (state.get("q") ?? "").toLowerCase().match(/\S+/g) ?? [];
  const verdict = state.get("verdict");
  const { name, descending } = orderOf(state);
  const { key } = columns[name];
  return report.loops
    .filter((loop) => !verdict || loop.verdict === verdict)
    .filter((loop) => words.every((word) => searchText(loop).includes(word)))
    .sort((first, second) => {
      const [a, b] = descending ? [key(second), key(first)] : [key(first), key(second)];
      return typeof a === "string" ? naturalOrder.compare(a, String(b)) : a - Number(b);
    });
}

/**
 * @param {URLSearchParams} state
 * @param {(changes: Record<string, string>) => void} change
 */
function tableHead(state, change) {
  const order = orderOf(state);
  const cells = Object.entries(columns).map(([name, { title }]) => {
    const sorted = name === order.name;
    const onclick = () => {
      change({ sort: name, reverse: sorted && !state.has("reverse") ? "1" : "" });
      document.getElementById(`sort-${name}`)?.focus();
    };
    const ariaSort = sorted ? (order.descending ? "descending" : "ascending") : null;
    return el(
      "th",
      { className: name, ariaSort },
      el("button", { id: `sort-${name}`, onclick }, title),
    );
  });
  return el("thead", {}, el("tr", {}, ...cells));
}

/** @param {Loop} loop */
function tableRow(loop) {
  return el(
    "tr",
    {},
    ...Object.entries(columns).map(([name, { cell }]) => el("td", name, cell(loop))),
  );
}

/**
 * @param {URLSearchParams} state
 * @param {(changes: Record<string, string>) => void} change
 */
function tableControls(state, change) {
  const search = el("input", {
    type: "search",
    value: state.get("q") ?? "",
    placeholder: "Search files, functions and variables  ( / )",
    ariaLabel: "Search the loops",
    oninput: () => change({ q: search.value }),
  });
  const filters = [{ verdict: "", count: report.loops.length }, ...verdictCounts].map(
    ({ verdict, count }) => {
      const checked = verdict === (state.get("verdict") ?? "");
      const radio = el("input", {
        type: "radio",
        name: "verdict",
        checked,
        onchange: () => change({ verdict }),
      });
      return el(
        "label",
        "filter",
        radio,
        `${verdict || "all"} `,
        el("span", "aside", whole(count)),
      );
    },
  );
  return el("div", "controls", search, ...filters);
}

/** @param {URLSearchParams} state */
export function loopsView(state) {
  if (report.advice) return el("div", {}, el("h1", {}, "Loops"), emptyState(report.advice));
  const heading = el("h1", { ariaLive: "polite" });
  const results = el("div");

  /** @param {Record<string, string>} changes */
  function change(changes) {
    remember(state, changes);
    const loops = selectLoops(state);
    const body = el("tbody");
    const more = inBatches(body, loops, tableRow, 100);
    heading.textContent = counted(loops.length, "loop");
    results.replaceChildren(
      loops.length > 0
        ? el("div", "card table", el("table", {}, tableHead(state, change), body))
        : emptyState("No loop matches. Try fewer words, or all verdicts."),
      more,
    );
  }

  change({});
  return el("div", {}, heading, tableControls(state, change), results);
}
