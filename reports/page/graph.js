// Draws a region's CU graph at the places that Graphviz gave.
import { svg } from "./dom.js";
import { clipped, lineRanges, percent } from "./format.js";

/** As in templates/layout.dot, in points. */
const unitBox = { width: 151, height: 45 };
const stageMargin = 74;
const graphPadding = 12;

/**
 * @param {Tasks} tasks
 * @param {Picture["nodes"][number]} node
 * @param {() => void} select
 */
function drawNode(tasks, node, select) {
  const units = node.units.map((index) => tasks.units[index]);
  const [x, y] = node.centre.split(",").map(Number);
  const share = units.reduce((sum, unit) => sum + unit.share, 0);
  const repeats = tasks.edges.some(
    ({ from, to, carried }) => carried && node.units.includes(from) && node.units.includes(to),
  );
  const name =
    units.length === 1 || units.every(({ kind }) => kind === "control")
      ? units[0].title
      : `${units.length} units …`;
  const lines = lineRanges(units.flatMap((unit) => unit.lines));
  const { width, height } = unitBox;
  const group = svg(
    "g",
    {
      class: "unit stop",
      transform: `translate(${x - width / 2} ${y - height / 2})`,
      tabindex: 0,
      role: "button",
    },
    svg("title", {}, `${name}, ${lines}, ${percent(share)} of the region`),
    svg("rect", { class: "box", width, height, rx: 6 }),
    svg("rect", {
      class: "work",
      x: 5,
      y: height - 7,
      width: (width - 10) * Math.min(share, 1),
      height: 3,
    }),
    svg("text", { class: "name", x: 7, y: 16 }, clipped((repeats ? "↻ " : "") + name, 19)),
    svg(
      "text",
      { x: 7, y: 32 },
      clipped(lines.length > 13 ? lines.replace("lines ", "") : lines, 13),
    ),
    svg("text", { x: width - 7, y: 32, "text-anchor": "end" }, percent(share)),
  );
  group.classList.toggle(
    "heavy",
    units.some((unit) => unit.heavy),
  );
  group.classList.toggle(
    "critical",
    units.some((unit) => unit.critical),
  );
  group.classList.toggle("folded", units.length > 1);
  group.addEventListener("click", select);
  group.addEventListener("keydown", ({ key }) => key === "Enter" && select());
  return group;
}

/**
 * @param {Tasks} tasks
 * @param {Picture["edges"][number]} edge
 */
function drawEdge(tasks, { points, upwards, carried, edges }) {
  const [start, ...rest] = points.split(/\s+/);
  const members = edges.map((index) => tasks.edges[index]);
  const names = [...new Set(members.flatMap(({ variables }) => variables))].join(", ");
  const path = svg(
    "path",
    { d: `M${start} C${rest.join(" ")}`, [upwards ? "marker-start" : "marker-end"]: "url(#tip)" },
    svg("title", {}, `${names || "order"}${carried ? ", from an earlier iteration" : ""}`),
  );
  const critical = members.some(
    ({ from, to }) => tasks.units[from].critical && tasks.units[to].critical,
  );
  path.classList.add("edge", carried ? "carried" : critical ? "critical" : "plain");
  return path;
}

/** @param {Picture["rows"][number]} row */
function rowName({ first, last }) {
  if (first === 0) return "";
  return first === last ? `stage ${first}` : `${first}–${last}`;
}

/**
 * @param {Tasks} tasks
 * @param {Picture} picture
 * @param {(node: number) => void} select
 */
export function drawGraph(tasks, picture, select) {
  const corners = picture.box.split(",").map(Number);
  const width = corners[2] + stageMargin + graphPadding;
  const height = Math.max(corners[1], corners[3]) + 2 * graphPadding;
  const bands = picture.rows.flatMap((row, index) => {
    const middle = Number(picture.nodes.find((node) => node.row === index)?.centre.split(",")[1]);
    const y = middle - unitBox.height / 2 - 6;
    return [
      svg("rect", { class: "band", x: -stageMargin, y, width, height: unitBox.height + 12, rx: 6 }),
      svg("text", { x: 8 - stageMargin, y: middle + 4 }, rowName(row)),
    ];
  });
  const tip = svg(
    "marker",
    {
      id: "tip",
      viewBox: "0 0 10 10",
      refX: 9,
      refY: 5,
      orient: "auto-start-reverse",
      markerWidth: 9,
      markerHeight: 9,
      markerUnits: "userSpaceOnUse",
    },
    svg("path", { d: "M0,0 L10,5 L0,10 z" }),
  );
  const drawing = svg(
    "svg",
    { class: "graph", viewBox: `${-stageMargin} ${-graphPadding} ${width} ${height}`, width },
    tip,
    ...bands,
    ...picture.edges.map((edge) => drawEdge(tasks, edge)),
    ...picture.nodes.map((node, index) => drawNode(tasks, node, () => select(index))),
  );
  // It shrinks to fit only while its text stays legible, and then scrolls.
  drawing.style.minWidth = `${width * 0.7}px`;
  return drawing;
}
