// Strings only ever become text nodes here, so nothing in a user's program can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties Or just the class names.
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 * @returns {SVGElementTagNameMap[Tag]}
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * A part of index.html.
 * @param {string} selector
 */
export function part(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * A sentence of the report, in which backticks mark code.
 * @param {string} sentence
 */
export function prose(sentence) {
  const pieces = sentence.split("`");
  return el("span", {}, ...pieces.map((text, index) => (index % 2 ? el("code", {}, text) : text)));
}

/**
 * A disclosure whose content is built when it is first opened.
 * @param {HTMLElement} summary
 * @param {() => Child[]} content
 * @param {boolean} open
 */
export function disclosure(summary, content, open) {
  const details = el("details", { open }, summary);
  const fill = () => details.append(el("div", "disclosed", ...content()));
  if (open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

/**
 * Fills `parent` a batch at a time, so that a view opens at once however long its list is.
 * @template Item
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {(item: Item, index: number) => Node} render
 * @param {number} batch
 * @returns {HTMLElement} The button that adds the next batch; hidden when there is none.
 */
export function inBatches(parent, items, render, batch) {
  let shown = 0;
  const addBatch = () => {
    parent.append(...items.slice(shown, shown + batch).map((item, at) => render(item, shown + at)));
    shown += batch;
    button.hidden = shown >= items.length;
    button.textContent = `Show more (${items.length - shown} left)`;
  };
  const button = el("button", { className: "more", onclick: addBatch });
  addBatch();
  return button;
}
