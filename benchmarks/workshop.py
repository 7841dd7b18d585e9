"""The folder in which workloads are built and run. What is up to date there is used again."""

import hashlib
import json
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from inputs import PROGRAMS, debian_source
from measuring import Command, Failure, measure
from workloads import INPUTS, Program, Workload


@dataclass(frozen=True)
class Compiler:
    name: str
    c: Command
    cxx: Command
    parts: tuple[Path, ...] = ()  # If one of these files changes, its programs are built again.


NATIVE = Compiler("native", ["clang-19"], ["clang++-19"])
TSAN = Compiler("tsan", [*NATIVE.c, "-fsanitize=thread"], [*NATIVE.cxx, "-fsanitize=thread"])


def instrumenting(tool: Path, name: str = "profiled") -> Compiler:
    """The runtime is linked dynamically, so only the plugin leaves its mark on a program."""
    plugin = tuple(tool.resolve().parent.parent.glob("lib*/**/libdp-hybrid-pass.so"))
    if not plugin:
        raise Failure(f"{tool} is no built or installed dp-hybrid: it has no plugin beside it")
    return Compiler(name, [tool, "cc"], [tool, "c++"], plugin)


@dataclass(frozen=True)
class Executable:
    path: Path
    build_seconds: float  # Of processor time.


class Workshop:
    def __init__(self, folder: Path):
        self.folder = folder.absolute()

    def subfolder(self, *names: str) -> Path:
        path = self.folder.joinpath(*names)
        path.mkdir(parents=True, exist_ok=True)
        return path

    def empty_subfolder(self, *names: str) -> Path:
        shutil.rmtree(self.subfolder(*names))
        return self.subfolder(*names)

    def arguments(self, workload: Workload) -> list[str]:
        words = shlex.split(workload.arguments)
        return [str(self.input(word)) if word in INPUTS else word for word in words]

    def input(self, name: str) -> Path:
        path = self.subfolder("inputs") / name
        recipes = [Path(__file__).with_name("inputs.py"), Path(__file__).with_name("workloads.py")]
        recipes += PROGRAMS.glob(name)
        if not path.exists() or path.stat().st_mtime < max(r.stat().st_mtime for r in recipes):
            partial = path.with_suffix(".partial")
            partial.write_bytes(INPUTS[name]())
            partial.replace(path)
        return path

    def source_folder(self, program: Program) -> Path:
        if not program.package:
            return PROGRAMS
        folder = debian_source(program.package, self.subfolder("sources"))
        prepared = folder / "prepared-for-benchmarks"
        if program.prepare and not prepared.exists():
            measure(["sh", "-c", program.prepare], folder)
            prepared.touch()
        return folder

    def sources(self, program: Program) -> list[Path]:
        folder = self.source_folder(program)

        def matches(patterns: str) -> set[Path]:
            return {path for pattern in patterns.split() for path in folder.glob(pattern)}

        return sorted(matches(program.sources) - matches(program.but))

    def build(self, program: Program, compiler: Compiler) -> Executable:
        sources = self.sources(program)
        driver = compiler.c if sources[0].suffix == ".c" else compiler.cxx
        flags = ["-O2", "-w", *program.flags.split(), "-lm"]
        recipe = hashlib.sha256(shlex.join(map(str, [*driver, *flags])).encode())
        recipe.update(program.focus.encode())
        recipe.update(subprocess.check_output([*NATIVE.c, "--version"]))
        for file in (*sources, *compiler.parts):
            recipe.update(file.read_bytes())

        folder = self.subfolder("builds", compiler.name)
        path, stamp = folder / program.name, folder / f"{program.name}.json"
        made = json.loads(stamp.read_text()) if stamp.exists() and path.exists() else {}
        if made.get("recipe") != recipe.hexdigest():
            stamp.unlink(missing_ok=True)
            there = ["env", f"--chdir={self.source_folder(program)}"]
            there += [f"DP_HYBRID_FOCUS={program.focus}"]
            seconds = measure([*there, *driver, *sources, *flags, "-o", path], folder).cpu_seconds
            made = {"recipe": recipe.hexdigest(), "seconds": seconds}
            stamp.write_text(json.dumps(made))
        return Executable(path, made["seconds"])
