"""What the benchmarks work on: Debian's source packages, and made-up text, sound and pictures."""

import math
import random
import re
import struct
import subprocess
from pathlib import Path

PROGRAMS = Path(__file__).absolute().parent / "programs"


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


def prose(size: int) -> bytes:
    """Lines of words drawn, as often as they occur there, from the licences that Debian ships."""
    licences = sorted(Path("/usr/share/common-licenses").iterdir())
    words = " ".join(licence.read_text() for licence in licences).split()
    pick = random.Random(1)
    lines = (" ".join(pick.choices(words, k=12)) for _ in range(size // 50))
    return "\n".join(lines).encode()[:size]


def source_code(size: int) -> bytes:
    """libstdc++'s headers. Their long repeats are the hardest text for bzip2's sort."""
    headers = sorted(Path("/usr/include/c++").glob("*/bits/*.h"))
    return b"".join(header.read_bytes() for header in headers)[:size]


def speech(seconds: int) -> bytes:
    """16-bit samples at 8 kHz: a gliding tone with harmonics and noise, in syllables."""
    noise = random.Random(1)
    samples = []
    for tick in range(seconds * 8000):
        phase = tick / 9 + 40 * math.sin(tick / 900)
        voice = sum(math.sin(harmonic * phase) / harmonic for harmonic in range(1, 6))
        samples.append(int(6000 * abs(math.sin(tick / 700)) * voice + noise.gauss(0, 200)))
    return struct.pack(f"<{len(samples)}h", *samples)


def picture(width: int, height: int) -> bytes:
    """A PPM of gradients that get steeper towards one corner."""
    pixels = bytes((x * y // 97 + x % 3 * y) % 256 for y in range(height) for x in range(width * 3))
    return f"P6 {width} {height} 255\n".encode() + pixels
