"""The programs and arguments of the end-to-end benchmark."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

import inputs


@dataclass(frozen=True)
class Program:
    """One compiler call builds it, so that all its builds differ in the compiler alone."""

    name: str
    sources: str  # Patterns, in the source's folder.
    package: str = ""  # Debian's. Without one, the folder is programs/.
    prepare: str = ""  # A shell command that generates headers and sources, once.
    flags: str = ""
    but: str = ""  # Patterns of sources to leave out.
    focus: str = ""


class Kind(Enum):
    IRREGULAR = auto()  # These make up the geometric mean.
    OTHER = auto()
    OPT_IN = auto()


@dataclass(frozen=True)
class Workload:
    name: str
    program: Program
    arguments: str  # As for a shell. A word that is in INPUTS stands for that file.
    kind: Kind = Kind.OTHER
    most_slowdown: float | None = None
    most_seconds: float | None = None
    most_memory: float | None = None  # Times the program's own, beside a fixed allowance.
    tenfold_of: str = ""  # A workload with the same live data and a tenth of the run.


INPUTS: dict[str, Callable[[], bytes]] = {
    "prose.txt": lambda: inputs.prose(4_000_000),
    "short-prose.txt": lambda: inputs.prose(2_500_000),
    "code.txt": lambda: inputs.source_code(4_000_000),
    "speech.raw": lambda: inputs.speech(20) * 18,
    "picture.ppm": lambda: inputs.picture(3200, 2400),
    "mixed.lua": (inputs.PROGRAMS / "mixed.lua").read_bytes,
    "shop.sql": (inputs.PROGRAMS / "shop.sql").read_bytes,
}

BZIP2_FILES = "bzip2 blocksort huffman crctable randtable compress decompress bzlib".split()
BZIP2 = Program("bzip2", " ".join(f"{name}.c" for name in BZIP2_FILES), "bzip2")
GZIP = Program(
    "gzip",
    "*.c",
    "gzip",
    "autoreconf -i && ./configure && make version.c version.h && make -C lib",
    "-I. -Ilib lib/libgzip.a",
    but="dfltcc.c",
)
GSM = Program("toast", "src/*.c", "libgsm", flags="-DSASR -DWAV49 -DNeedFunctionPrototypes=1 -Iinc")
LUA = Program(
    "lua",
    "src/*.c",
    "lua5.4",
    # Debian's patches work only beneath debian/rules.
    "tar -x --strip-components=1 -f ../lua5.4_*.orig.tar.gz",
    "-DLUA_USE_POSIX -Dluai_makeseed(L)=1",  # Hashes would differ from run to run.
    but="src/luac.c",
)
SQLITE = Program(
    "sqlite3",
    "sqlite3.c shell.c",
    "sqlite3",
    "autoreconf -i && ./configure --disable-tcl --disable-readline && make sqlite3.c shell.c",
    "-DSQLITE_THREADSAFE=0",
)
JPEG = Program(
    "cjpeg",
    "cjpeg.c cdjpeg.c rdppm.c rdswitch.c jc*.c jf*.c jmem*.c "
    "jaricom.c jdatadst.c jerror.c jsimd_none.c jutils.c",
    "libjpeg-turbo",
    "cmake -B out -DWITH_SIMD=OFF",
    "-DPPM_SUPPORTED -I. -Iout",
    but="jccolext.c jcstest.c",
)
WORD_COUNT = Program("word-count", "word_count.cpp")
SOLVER = Program("sparse-solver", "sparse_solver.c")
PRODUCT = Program("matrix-product", "matrix_product.c")
INTS = Program("ints", "working_set.c", flags="-DELEMENT=uint32_t")
LONGS = Program("longs", "working_set.c", flags="-DELEMENT=uint64_t")
# Each focus does next to nothing, so that these time the code outside it.
FOCUSED_BZIP2 = replace(BZIP2, name="focused-bzip2", focus="BZ2_hbAssignCodes")
FOCUSED_LUA = replace(LUA, name="focused-lua", focus="luaL_setfuncs")

WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("bzip2-prose", BZIP2, "-c prose.txt", Kind.IRREGULAR, 8),
        Workload("gzip", GZIP, "-n -c prose.txt", Kind.IRREGULAR, 15),
        Workload("libgsm", GSM, "-l -c speech.raw", Kind.IRREGULAR, 15),
        Workload("lua", LUA, "mixed.lua 15", Kind.IRREGULAR, 15),
        Workload("sqlite3", SQLITE, "-init shop.sql :memory: .quit", Kind.IRREGULAR, 15),
        Workload("libjpeg-turbo", JPEG, "-optimize picture.ppm", Kind.IRREGULAR, 15),
        Workload("word-count", WORD_COUNT, "short-prose.txt", Kind.IRREGULAR, 15),
        Workload("sparse-solver", SOLVER, "150000", Kind.IRREGULAR, 15),
        Workload("bzip2-code", BZIP2, "-c code.txt", most_slowdown=15),
        Workload("matrix-product", PRODUCT, "1000", most_slowdown=2),
        Workload("4-byte-data", INTS, "100", most_memory=7),
        Workload("8-byte-data", LONGS, "200", most_memory=4),
        Workload("short-run", LUA, "mixed.lua 2"),
        Workload("long-run", LUA, "mixed.lua 20", tenfold_of="short-run"),
        Workload("focused-bzip2", FOCUSED_BZIP2, "-c prose.txt"),
        Workload("focused-lua", FOCUSED_LUA, "mixed.lua 15"),
        Workload("trivial", PRODUCT, "4", most_seconds=0.15),
        Workload("2-gb", LONGS, "2000", Kind.OPT_IN, most_memory=4),
    )
}
