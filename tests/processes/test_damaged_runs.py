"""Fuzzes the reader of stored runs, and all that takes its results.

A run is either used or refused by name. Damage to the file stops at its checksum, so most mutations
are made within the frame. FUZZ_RUNS and FUZZ_SEED choose how many are tried, and which.
"""

import copy
import os
import random
import subprocess
import unittest
from pathlib import Path
from typing import Any

import msgpack
import zstandard
from harness import TOOL
from process_test import ProcessTest

PROGRAM = Path(__file__).parent.parent.parent / "examples/segment.c"
NUMBERS = [
    0,
    1,
    2,
    3,
    9,
    200,
    65537,
    2**31,
    2**32 - 1,
    2**63,
    2**64 - 1,
    -1,
    0.5,
    1e300,
    float("nan"),
]
TEXTS = ["", "/", "/dev/zero", "..", "{}", "\0", "\033[31m", "</script>", "\udcff", "x" * 5000]
COMMANDS = [["report"], ["report", "-f", "json"], ["report", "-f", "html"], ["runs"]]


def places(node: Any) -> list[tuple[Any, Any]]:
    """Each container in the tree, with each of its keys."""
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else []
    return [place for key in keys for place in [(node, key), *places(node[key])]]


def mutate_tree(tree: Any, pick: random.Random) -> None:
    # Each field has the same chance, however many loops repeat it.
    by_field: dict[str, list[tuple[Any, Any]]] = {}
    for parent, key in places(tree):
        by_field.setdefault(key if isinstance(key, str) else "", []).append((parent, key))
    for field in pick.choices(sorted(by_field), k=pick.choice([1, 1, 2, 5])):
        parent, key = pick.choice(by_field[field])
        value = parent[key]
        if pick.random() < 0.05:
            parent[key] = pick.choice([None, [], {}, True, "text", 7])
        elif isinstance(value, bool):
            parent[key] = not value
        elif isinstance(value, str):
            parent[key] = pick.choice(TEXTS)
        elif isinstance(value, list):
            parent[key] = copy.deepcopy(pick.choice([[], value[1:], value[::-1], value * 2]))
        elif isinstance(value, dict):
            parent[key] = dict(list(value.items())[1:])
        else:
            parent[key] = pick.choice(NUMBERS)


def mutate_bytes(data: bytes, pick: random.Random) -> bytes:
    at = pick.randrange(len(data))
    return data[:at] + pick.randbytes(pick.randrange(4)) + data[at + pick.choice([0, 1, 9999]) :]


def pack(tree: Any) -> bytes:
    return bytes(msgpack.packb(tree, unicode_errors="surrogateescape"))


class DamagedRuns(ProcessTest):
    def setUp(self) -> None:
        super().setUp()
        self.write({"main.c": PROGRAM.read_text()})
        self.compile("main.c")
        self.run_program()
        [whole] = self.folder.glob(".dp-hybrid/runs/*.run")
        self.tree = msgpack.unpackb(
            zstandard.decompress(whole.read_bytes()), unicode_errors="surrogateescape"
        )
        self.mutant = whole.with_name("9-mutant.run")

    def refusal(self, plain: bytes) -> str:
        self.mutant.write_bytes(zstandard.compress(plain))
        message = self.tool("report", status=2).stderr
        self.assertIn(self.mutant.name, message)
        return message

    def test_a_newer_format(self) -> None:
        self.assertIn("format 2", self.refusal(pack({**self.tree, "format": 2})))

    def test_a_file_of_another_tool(self) -> None:
        self.assertIn("not a run", self.refusal(pack({"other": 1})))

    def test_endless_nesting(self) -> None:
        self.assertIn("not a run", self.refusal(b"\x91" * 1_000_000))

    def mutation(self, pick: random.Random) -> bytes:
        tree = copy.deepcopy(self.tree)
        where = pick.choices(["tree", "frame", "file"], [8, 1, 1])[0]
        if where == "tree":
            mutate_tree(tree, pick)
        stored = zstandard.compress(
            mutate_bytes(pack(tree), pick) if where == "frame" else pack(tree)
        )
        return mutate_bytes(stored, pick) if where == "file" else bytes(stored)

    def test_mutations(self) -> None:
        first = int(os.environ.get("FUZZ_SEED", 0))
        statuses = set()
        for seed in range(first, first + int(os.environ.get("FUZZ_RUNS", 200))):
            pick = random.Random(seed)
            self.mutant.write_bytes(self.mutation(pick))
            command = [str(TOOL), *pick.choice(COMMANDS)]
            result = subprocess.run(
                command, cwd=self.folder, env=self.env, capture_output=True, timeout=60
            )
            statuses.add(result.returncode)
            refused = result.returncode == 2 and self.mutant.name.encode() in result.stderr
            with self.subTest(seed=seed):
                self.assertTrue(result.returncode == 0 or refused, result.stderr[-3000:])
        self.assertEqual(statuses, {0, 2})


if __name__ == "__main__":
    unittest.main()
