#!/usr/bin/env python3
"""Repeats the study of "Limits of dependence analysis for automatic parallelization".

For the hottest loops of three programs, it compares the compile-time DDG with the oracle's, and
HELIX on each with speculation. It rewrites the results in docs/speculation-study.md.
"""

import argparse
import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inputs import debian_source, prose, speech
from workloads import BZIP2_FILES

Json = dict[str, Any]

PAGE = Path(__file__).parent.parent / "docs/speculation-study.md"
HEADING = "## Results\n"
LEAST_COVERAGE = 0.03
MOST_LOOPS = 12
CORES = 16
GAIN = 1.2
GSM_BUILD = "cc -DSASR -DWAV49 -DNeedFunctionPrototypes=1 -Iinc src/*.c -o toast"
JPEG_BUILD = (
    "cmake -S . -B out -DWITH_SIMD=0 -DENABLE_SHARED=0 -DWITH_TURBOJPEG=0 && "
    "cmake --build out --target cjpeg-static"
)


@dataclass(frozen=True)
class Subject:
    package: str
    build: list[str]
    command: list[str]


def subjects(folder: Path) -> list[Subject]:
    text, sound = folder / "prose.txt", folder / "speech.raw"
    text.write_bytes(prose(100_000))
    sound.write_bytes(speech(3))
    bzip2 = ["cc", *(f"{name}.c" for name in BZIP2_FILES), "-o", "bzip2"]
    return [
        Subject("libgsm", ["sh", "-c", GSM_BUILD], ["./toast", "-l", "-c", str(sound)]),
        Subject("bzip2", bzip2, ["./bzip2", "-c", str(text)]),
        Subject(
            "libjpeg-turbo",
            ["sh", "-c", JPEG_BUILD],
            ["out/cjpeg-static", "testimages/testorig.ppm"],
        ),
    ]


def study(subject: Subject, tool: str, folder: Path) -> list[Json]:
    source = folder / subject.package
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(debian_source(subject.package, folder / "sources"), source, symlinks=True)

    def run(*arguments: str) -> bytes:
        done = subprocess.run([tool, *arguments], cwd=source, capture_output=True)
        if done.returncode != 0:
            sys.exit(f"{subject.package}: {done.stderr.decode(errors='replace')[-2000:]}")
        return done.stdout

    run("build", "--", *subject.build)
    run("run", "--", *subject.command)
    loops = json.loads(run("simulate", "--windows", "--format", "json"))["loops"]
    hot = [loop for loop in loops if loop["coverage"] >= LEAST_COVERAGE and loop["iterations"] > 9]
    traces = [f"--trace={loop['file']}:{loop['line']}:{loop['column']}" for loop in hot]
    run("run", "--no-report", *traces[:MOST_LOOPS], "--trace-limit=8000000", "--", *subject.command)
    return list(json.loads(run("simulate", "--format", "json"))["loops"])


def gains(loop: Json) -> tuple[float, float, float, float]:
    """HELIX on each graph, the best speculation (0 where DOALL applies), and the limit."""
    at = next(row for row in loop["speed_ups"] if row["cores"] == CORES)
    speculation = max(at[model] or 0 for model in ("tls", "hybrid"))
    return at["helix_compile_time"], at["helix_oracle"], speculation, at["limit"]


def table(loops: list[Json]) -> str:
    rows = [
        "| Loop | Coverage | Compile-time edges | Oracle edges | Accuracy | HELIX, compile-time "
        "| HELIX, oracle | TLS or hybrid | Dataflow limit | Strategy |",
        "|---" * 10 + "|",
    ]
    for loop in loops:
        share = loop["trace"]["share"]
        cells = [
            f"`{Path(loop['file']).name}:{loop['line']}`"
            + (f" (first {share:.0%})" if share < 1 else ""),
            f"{loop['coverage']:.0%}",
            *(f"{len(loop[graph]['edges']):,}" for graph in ("compile_time", "oracle")),
            f"{loop['accuracy']:.0%}" if loop["compile_time"]["edges"] else "-",
            *(f"{gain:.2f}" if gain else "-" for gain in gains(loop)),
            loop["strategy"],
        ]
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def totals(loops: list[Json]) -> str:
    def edges(loop: Json, graph: str) -> set[str]:
        return {json.dumps(edge) for edge in loop[graph]["edges"]}

    claimed = sum(len(edges(loop, "compile_time")) for loop in loops)
    real = sum(len(edges(loop, "compile_time") & edges(loop, "oracle")) for loop in loops)
    missed = sum(len(edges(loop, "oracle") - edges(loop, "compile_time")) for loop in loops)
    rhythms = [dependence["rhythm"] for loop in loops for dependence in loop["dependences"]]
    all_gains = [gains(loop) for loop in loops]
    facts = {
        "Loops": f"{len(loops)}",
        "Compile-time edges that occurred": f"{real:,} of {claimed:,} ({real / claimed:.0%})",
        "Oracle edges that the compile-time DDG lacks": f"{missed:,}",
        "Reported dependences that occur in every iteration": (
            f"{rhythms.count('constant'):,} of {len(rhythms):,} "
            f"({rhythms.count('constant') / len(rhythms):.0%})"
        ),
        f"Loops that HELIX speeds up {GAIN}× with the compile-time DDG": sum(
            static >= GAIN for static, _, _, _ in all_gains
        ),
        f"Loops that the oracle speeds up a further {GAIN}×": sum(
            oracle >= GAIN * max(1, static) for static, oracle, _, _ in all_gains
        ),
        f"Loops that speculation speeds up {GAIN}× beyond the oracle": sum(
            speculation >= GAIN * max(1, oracle) for _, oracle, speculation, _ in all_gains
        ),
    }
    return "| | |\n|---|---|\n" + "\n".join(f"| {name} | {fact} |" for name, fact in facts.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("build/bin/dp-hybrid"))
    parser.add_argument("--folder", type=Path, default=Path("build/study"))
    options = parser.parse_args()
    folder = options.folder.absolute()
    (folder / "sources").mkdir(parents=True, exist_ok=True)

    sections = []
    every_loop = []
    for subject in subjects(folder):
        print(f"Studying {subject.package}", file=sys.stderr)
        loops = study(subject, str(options.tool.absolute()), folder)
        version = debian_source(subject.package, folder / "sources").name
        sections.append(f"### {version}\n\n{table(loops)}\n")
        every_loop += loops
    results = "\n".join([HEADING, totals(every_loop) + "\n", *sections])
    PAGE.write_text(PAGE.read_text().partition(HEADING)[0] + results)
    print(results)


if __name__ == "__main__":
    main()
