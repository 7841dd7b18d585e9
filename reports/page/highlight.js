import { el } from "./dom.js";

const keywords =
  "auto bool break case catch char class const constexpr continue default delete do double else " +
  "enum extern false float for goto if inline int long namespace new nullptr operator private " +
  "protected public register return short signed sizeof static struct switch template this throw " +
  "true try typedef typename union unsigned using virtual void volatile while";

const tokenPattern = new RegExp(
  [
    String.raw`(?<comment>//.*|/\*[^]*?(?:\*/|(?![^])))`,
    String.raw`(?<literal>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\b\d[\w.']*)`,
    String.raw`(?<keyword>^[ \t]*#[ \t]*\w+|\b(?:${keywords.replaceAll(" ", "|")})\b)`,
    String.raw`\w+|[^]`,
  ].join("|"),
  "gm",
);

// Far enough back to find the start of a comment, without scanning a huge file from its top.
const lookBehind = 150;

/**
 * Lines `first` to `last` (from 1, inclusive) of a C or C++ file, coloured.
 * @param {string[]} lines
 * @param {number} first
 * @param {number} last
 */
export function highlight(lines, first, last) {
  const start = Math.max(first - 1 - lookBehind, 0);
  let row = el("code");
  const rows = [row];
  for (const match of lines.slice(start, last).join("\n").matchAll(tokenPattern)) {
    const kind = ["comment", "literal", "keyword"].find((name) => match.groups?.[name]);
    match[0].split("\n").forEach((text, index) => {
      if (index > 0) rows.push((row = el("code")));
      if (start + rows.length >= first) row.append(kind ? el("span", kind, text) : text);
    });
  }
  const wanted = rows.slice(first - 1 - start);
  for (const each of wanted) each.normalize();
  return wanted;
}
