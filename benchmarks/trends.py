"""Draws a history as one page, with a small chart for each figure of each case."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template

from end_to_end import mean_of_irregular
from history import Night, Outcome
from judging import Verdict

NIGHTS_SHOWN = 90
# A chart spans at least this share of its values, so that noise looks as small as it is.
LEAST_SPAN = 0.3


@dataclass(frozen=True)
class Column:
    title: str
    spell: Callable[[float], str]
    cost: str = ""  # The judged figure that it stands for.


COLUMNS = {
    "slowdown": Column("Slowdown", "{:.1f}×".format, "seconds"),
    "tsan_slowdown": Column("ThreadSanitizer", "{:.1f}×".format),
    "seconds": Column("Time", "{:.3g} s".format, "seconds"),
    "nanoseconds": Column("Time for an item", "{:.3g} ns".format, "nanoseconds"),
    "megabytes": Column("Peak memory", "{:,.0f} MB".format, "megabytes"),
    "accesses_per_second": Column("Accesses a second", lambda rate: f"{rate / 1e6:,.0f} M"),
    "proved_share": Column("Proved away", "{:.0%}".format, "profiled_accesses"),
    "build_seconds": Column("Build", "{:.1f} s".format),
}


@dataclass(frozen=True)
class Point:
    night: int
    value: float
    alarms: bool = False


def chart(points: Sequence[Point], column: Column, nights: Sequence[Night]) -> str:
    if not points:
        return ""
    low, high = (pick(point.value for point in points) for pick in (min, max))
    span = max(high - low, high * LEAST_SPAN) or 1

    def place(point: Point) -> tuple[str, str]:
        across = point.night / (len(nights) - 1) if len(nights) > 1 else 1
        return (
            f"{4 + 92 * across:.1f}%",
            f"{50 - 76 * (point.value - (low + high) / 2) / span:.1f}%",
        )

    marks = [
        '<line x1="{}" y1="{}" x2="{}" y2="{}"/>'.format(*place(start), *place(end))
        for start, end in zip(points, points[1:])
    ]
    for point in points:
        night, (x, y) = nights[point.night], place(point)
        tip = f"{column.spell(point.value)}\n{night.time}\n{night.commit}\n{night.machine}"
        look = 'class="alarm" r="4"' if point.alarms else 'r="2"'
        marks.append(f'<circle cx="{x}" cy="{y}" {look}><title>{escape(tip)}</title></circle>')
    extent = " to ".join(dict.fromkeys(map(column.spell, (low, high))))
    return (
        f"<b>{column.spell(points[-1].value)}</b>"
        f'<svg role="img" aria-label="{column.title}, {extent}">{"".join(marks)}</svg>'
        f"<small>{extent}</small>"
    )


def row(name: str, figures: list[str], nights: Sequence[Night]) -> str:
    tried = {i: night.outcomes[name] for i, night in enumerate(nights) if name in night.outcomes}
    latest = tried[max(tried)]
    cells = []
    for figure in figures:
        column = COLUMNS[figure]
        points = [
            Point(index, outcome.figures[figure], column.cost in outcome.regressed)
            for index, outcome in tried.items()
            if figure in outcome.figures
        ]
        cells.append(f"<td>{chart(points, column, nights)}</td>")
    verdict = escape(latest.verdict)
    label = f'<span class="{verdict}" title="{escape(latest.describe())}">{verdict}</span>'
    return f'<tr><th scope="row">{escape(name)}{label}</th>{"".join(cells)}</tr>'


def tables(nights: Sequence[Night]) -> Iterator[str]:
    groups: dict[str, dict[str, list[Outcome]]] = {}
    for night in nights:
        for name, outcome in night.outcomes.items():
            groups.setdefault(outcome.group, {}).setdefault(name, []).append(outcome)
    for group, cases in groups.items():
        known = {figure for tried in cases.values() for each in tried for figure in each.figures}
        figures = [figure for figure in COLUMNS if figure in known]
        heads = "".join(f'<th scope="col">{COLUMNS[figure].title}</th>' for figure in figures)
        rows = "\n".join(row(name, figures, nights) for name in cases)
        yield f"<h2>{escape(group)}</h2><section><table><tr><td></td>{heads}</tr>"
        yield f"{rows}</table></section>"


def means(nights: Sequence[Night]) -> Iterator[str]:
    results = [{name: each.figures for name, each in night.outcomes.items()} for night in nights]
    for figure, whose in (("slowdown", "dp-hybrid"), ("tsan_slowdown", "ThreadSanitizer")):
        values = [mean_of_irregular(figures, figure) for figures in results]
        if points := [Point(index, value) for index, value in enumerate(values) if value]:
            caption = f"<figcaption>{whose} on the irregular programs, geometric mean</figcaption>"
            yield f"<figure>{caption}{chart(points, COLUMNS[figure], nights)}</figure>"


def render(nights: Sequence[Night]) -> str:
    nights = nights[-NIGHTS_SHOWN:]
    last = nights[-1]
    news = [
        f'<li class="{escape(each.verdict)}"><b>{escape(name)}</b> {escape(each.describe())}</li>'
        for name, each in last.outcomes.items()
        if each.verdict not in (Verdict.STEADY, Verdict.FIRST) or each.note
    ]
    return Template(Path(__file__).with_name("trends.html").read_text(encoding="utf-8")).substitute(
        latest=escape(f"{last.time}, commit {last.commit}, on {last.machine}"),
        since=escape(nights[0].time[:10]),
        news="".join(news) or "<li>No case has changed.</li>",
        means="".join(means(nights)),
        tables="\n".join(tables(nights)),
    )
