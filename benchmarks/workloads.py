"""The programs and inputs of the end-to-end benchmark."""

import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).parent / "programs"
TEXT_BYTES = 4_000_000
BZIP2_FILES = "bzip2 blocksort huffman crctable randtable compress decompress bzlib".split()


@dataclass(frozen=True)
class Workload:
    name: str
    sources: list[Path]
    arguments: list[str]


def debian_source(package: str, folder: Path) -> Path:
    """Unpacks a source package, through a private list made from the system's own."""
    if not any(folder.glob(f"{package}-*/")):
        apt = folder / "apt"
        for part in ("lists/partial", "parts"):
            (apt / part).mkdir(parents=True, exist_ok=True)
        system = Path("/etc/apt")
        for listed in (*system.glob("sources.list"), *system.glob("sources.list.d/*")):
            if listed.suffix in (".list", ".sources"):
                text = re.sub(r"(?m)^(Types: *)?deb\b.*?(?= |$)", r"\1deb-src", listed.read_text())
                (apt / "parts" / listed.name).write_text(text)
        private = {"Etc::SourceList": "/dev/null", "Etc::SourceParts": apt / "parts"}
        private |= {"State::Lists": apt / "lists", "Cache": apt}
        options = [f"-oDir::{key}={value}" for key, value in private.items()]
        for action in (["update"], ["source", package]):
            subprocess.run(["apt-get", "-qq", *options, *action], cwd=folder, check=True)
    return next(folder.glob(f"{package}-*/"))


def prose(path: Path) -> Path:
    """Lines of words drawn, as often as they occur there, from the licences that Debian ships."""
    licences = sorted(Path("/usr/share/common-licenses").iterdir())
    words = " ".join(licence.read_text() for licence in licences).split()
    pick = random.Random(1)
    lines = (" ".join(pick.choices(words, k=12)) for _ in range(TEXT_BYTES // 50))
    path.write_bytes("\n".join(lines).encode()[:TEXT_BYTES])
    return path


def source_code(path: Path) -> Path:
    """libstdc++'s headers. Their long repeats are the hardest text for bzip2's sort."""
    headers = sorted(Path("/usr/include/c++").glob("*/bits/*.h"))
    path.write_bytes(b"".join(header.read_bytes() for header in headers)[:TEXT_BYTES])
    return path


def prepare(folder: Path) -> list[Workload]:
    bzip2 = [debian_source("bzip2", folder) / f"{name}.c" for name in BZIP2_FILES]
    words = str(prose(folder / "prose.txt"))
    return [
        Workload("bzip2-prose", bzip2, ["-c", words]),
        Workload("bzip2-code", bzip2, ["-c", str(source_code(folder / "code.txt"))]),
        Workload("word-count", [PROGRAMS / "word_count.cpp"], [words]),
        Workload("sparse-solver", [PROGRAMS / "sparse_solver.c"], ["200000"]),
        Workload("matrix-product", [PROGRAMS / "matrix_product.c"], ["1000"]),
    ]
