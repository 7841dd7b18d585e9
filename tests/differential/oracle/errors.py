"""Why a generated program may be of no use as a test."""


class Unusable(Exception):
    """It has undefined behaviour, runs too long, or the contract allows it several readings."""
