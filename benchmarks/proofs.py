#!/usr/bin/env python3
"""Times `dp-hybrid run` on affine kernels, and instrumented builds of ever larger functions.

The plain and the instrumented command take turns, and their medians are compared.
"""

import argparse
import shutil
import statistics
import sys
from pathlib import Path

from inputs import PROGRAMS
from measuring import measure

ORDERS = {
    "product": 1400,
    "elimination": 2000,
    "stencil": 1100,
    "swapping-stencil": 1100,
    "paths": 1000,
    "matrix-vector": 12000,
    "copy": 9000,
}
NESTS_IN_FUNCTION = (10, 100)


def take_turns(plain: list[str], profiled: list[str], folder: Path, repeats: int) -> str:
    pairs = []
    for _ in range(repeats):
        shutil.rmtree(folder / ".dp-hybrid", ignore_errors=True)
        pairs.append((measure(plain, folder), measure(profiled, folder)))
        if pairs[-1][0].output != pairs[-1][1].output:
            sys.exit(f"the output of {' '.join(profiled)} differs")
    base, taken = (statistics.median(run.seconds for run in runs) for runs in zip(*pairs))
    return f"{base:.2f} s | {taken / base:.2f}×"


def long_function(nests: int) -> str:
    """Products, triangular solves and stencils in turn, no two of them alike."""
    bodies = (
        "for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j] * {0};",
        "for (int k = 0; k < j; k++) a[i * n + j] -= a[i * n + k] * c[k * n + j] + {0};",
        "b[i * n + j] = (a[i * n + j - 1] + a[i * n + j + 1] + a[(i - 1) * n + j]) / {0};",
    )
    loops = "for (int i = 1; i < n; i++) for (int j = 1; j < n - 1; j++) "
    lines = [loops + bodies[number % len(bodies)].format(number + 3) for number in range(nests)]
    return "\n".join(["void run(int n, double *a, double *b, double *c) {", *lines, "}\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("build/bin/dp-hybrid"))
    parser.add_argument("--folder", type=Path, default=Path("build/workloads/proofs"))
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    tool, folder = str(options.tool.absolute()), options.folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)

    def build(name: str, *arguments: str) -> None:
        plain = ["clang-19", "-O2", *arguments, "-o", "native"]
        profiled = [tool, "cc", "-O2", *arguments, "-o", "profiled"]
        print(f"| {name} | {take_turns(plain, profiled, folder, options.repeats)} |", flush=True)

    print("| Build of | Clang | dp-hybrid |\n|---|---|---|")
    for nests in NESTS_IN_FUNCTION:
        (folder / "long.c").write_text(long_function(nests))
        build(f"A function of {nests} nests", "-c", "long.c")
    build("The kernels", str(PROGRAMS / "kernels.c"))

    print("\n| Kernel | Order | Native | dp-hybrid |\n|---|---|---|---|")
    for name, order in ORDERS.items():
        plain, profiled = ([f"./{program}", name, str(order)] for program in ("native", "profiled"))
        times = take_turns(plain, [tool, "run", "--", *profiled], folder, options.repeats)
        print(f"| {name} | {order:,} | {times} |", flush=True)


if __name__ == "__main__":
    main()
