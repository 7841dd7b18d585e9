"""A case is the program that a seed stands for, with what the oracle predicts for it."""

from dataclasses import dataclass
from itertools import count

from generator.programs import random_program
from language.printer import list_program, source_file
from oracle.errors import Unusable
from oracle.verdicts import Prediction, predict


@dataclass
class Case:
    seed: int
    listing: list[str]
    entry: str
    prediction: Prediction

    def numbered_source(self) -> str:
        lines = source_of([self]).splitlines()
        return "\n".join(f"{number:4}  {line}" for number, line in enumerate(lines, 1))


def make_case(seed: int) -> Case:
    for attempt in count():
        program = random_program(seed, attempt)
        listing = list_program(program)
        try:
            prediction = predict(program)
        except Unusable:
            continue
        if prediction.loops:
            return Case(seed, listing, program.functions[-1].name, prediction)


def source_of(cases: list[Case]) -> str:
    return source_file([case.listing for case in cases], [case.entry for case in cases])
