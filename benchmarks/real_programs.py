#!/usr/bin/env python3
"""Profiles real programs, each built by its own build system, and prints their top findings.

Each is first built and run as usual, so dp-hybrid meets a tree that is already built. Under
`dp-hybrid run` it must print the same, and give a complete profile with loops in it.
"""

import argparse
import json
import math
import os
import re
import shutil
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inputs import PROGRAMS, debian_source, picture, prose

TOP = 10


@dataclass(frozen=True)
class Program:
    """Its commands are for the shell, and run in its folder."""

    package: str  # A Debian source package, or a folder in programs/.
    configure: str
    build: str
    run: str
    timings: bytes = b"^$"  # Matches what differs from run to run.


CMAKE = "cmake -B out -G Ninja"
REAL_PROGRAMS = [
    Program("gzip", "autoreconf -i && ./configure", "make", "./gzip -n < ../text"),
    Program("zlib", "./configure", "make minigzip", "./minigzip < ../text"),
    Program(
        "libgsm",
        "mkdir -p bin lib",
        "make CC='gcc -fPIC'",
        "env LD_LIBRARY_PATH=lib bin/toast -l < ../sound",
    ),
    Program(
        "lua5.4",
        # Debian's patched Makefile works only beneath debian/rules.
        "tar -x --strip-components=1 -f ../sources/lua5.4_*.orig.tar.gz",
        "make linux",
        f"src/lua - < '{PROGRAMS}/sieve.lua'",
    ),
    Program(
        "sqlite3",
        "autoreconf -i && ./configure --disable-tcl --disable-readline --disable-shared",
        "make sqlite3",
        f"./sqlite3 < '{PROGRAMS}/orders.sql'",
    ),
    Program(
        "libjpeg-turbo",
        f"{CMAKE} -DWITH_SIMD=OFF -DCMAKE_BUILD_TYPE=None",
        "ninja -C out cjpeg",
        "out/cjpeg -optimize < ../picture",
    ),
    Program("tinyxml2", "meson setup out", "ninja -C out", "out/xmltest", rb".* milli-seconds"),
    Program("eigen", CMAKE, "ninja -C out", "out/clusters"),
]


def make_inputs(folder: Path) -> None:
    (folder / "text").write_bytes(prose(500_000))
    tones = (8000 * math.sin(n / 7) * math.sin(n / 900) + n * n % 501 for n in range(80_000))
    (folder / "sound").write_bytes(b"".join(struct.pack("<h", int(tone)) for tone in tones))
    (folder / "picture").write_bytes(picture(640, 480))


def shell(command: str, folder: Path) -> bytes:
    # The ordinary program only has to be right, and compiles soonest unoptimised.
    quick = {name: "-O0" for name in ("CFLAGS", "CXXFLAGS", "DEB_CFLAGS_SET")}
    with open(folder.with_name(folder.name + ".log"), "ab") as log:
        result = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            env=os.environ | quick,
            stdout=subprocess.PIPE,
            stderr=log,
        )
    if result.returncode != 0:
        sys.exit(f"`{command}` failed in {folder}; see {log.name}")
    return result.stdout


def describe(loop: dict[str, Any]) -> str:
    causes = [blocker["label"] for blocker in loop["blockers"]]
    causes += [f"{each['variable']}:{each['operator']}" for each in loop["reductions"]]
    place = f"{loop['file']}:{loop['line']}"
    return f"  {place:34} {loop['coverage']:6.1%}  {loop['verdict']:15} {', '.join(causes[:4])}"


def check(program: Program, work: Path) -> bool:
    own = PROGRAMS / program.package
    source = own if own.is_dir() else debian_source(program.package, work / "sources")
    folder = work / program.package
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder, symlinks=True)

    shell(f"{program.configure} && {program.build}", folder)
    expected = re.sub(program.timings, b"", shell(program.run, folder))
    shell(f"dp-hybrid build -- {program.build}", folder)
    output = re.sub(program.timings, b"", shell(f"dp-hybrid run -- {program.run}", folder))
    report = json.loads(shell("dp-hybrid report --format json", folder))

    checks = {
        "the output differs": output == expected != b"",
        "the profile is incomplete": report["runs"][0]["complete"],
        "no loop was seen": report["loops"],
    }
    faults = [fault for fault, holds in checks.items() if not holds]
    print(f"{source.name}: {', '.join(faults) or 'same output'}, {len(report['loops'])} loops")
    print(*map(describe, report["loops"][:TOP]), sep="\n", flush=True)
    return not faults


def main() -> None:
    build = Path(__file__).parent.parent / "build"
    names = [program.package for program in REAL_PROGRAMS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(names)} (default: all)")
    parser.add_argument("--bin", type=Path, default=build / "bin", help="holds dp-hybrid")
    parser.add_argument("--work", type=Path, default=build / "real-programs")
    options = parser.parse_args()
    if unknown := set(options.names) - set(names):
        parser.error(f"there is no program named {', '.join(unknown)}")

    os.environ["PATH"] = f"{options.bin.absolute()}:{os.environ['PATH']}"
    os.environ.pop("DP_HYBRID_DIR", None)
    work = options.work.absolute()
    (work / "sources").mkdir(parents=True, exist_ok=True)
    make_inputs(work)
    chosen = [program for program in REAL_PROGRAMS if program.package in (options.names or names)]
    passed = [check(program, work) for program in chosen]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
