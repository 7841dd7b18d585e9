"""Checks the oracle against answers that follow from the contract, and that it notices errors."""

import unittest

from cases import make_case
from comparison import compare
from language.printer import list_program
from language.syntax import (
    INT,
    U8,
    U32,
    Address,
    Assign,
    Binary,
    Call,
    Constant,
    Declare,
    Evaluate,
    Function,
    If,
    Jump,
    Loop,
    Place,
    Program,
    Update,
    Variable,
)
from oracle.errors import Unusable
from oracle.verdicts import predict

A, B = (Variable(name, U32, (16,), is_global=True) for name in "ab")
BYTES = Variable("bytes", U8, (64,), is_global=True)
G = Place(Variable("g", U32, is_global=True))
S = Place(Variable("s", U32))
COUNTER, INNER = Place(Variable("i", INT)), Place(Variable("j", INT))
P = Variable("p", U32, is_pointer=True)
ZERO, ONE = Constant(0), Constant(1)


def at(array, offset=0, counter=COUNTER):
    return Place(array, (Binary("+", counter, Constant(offset)),))


def first(array):
    return Place(array, (ZERO,))


def repeat(*body, trips=8, counter=COUNTER):
    test = Binary("<", counter, Constant(trips))
    return Loop("for", test, list(body), Declare(counter.variable, ZERO), Update(counter, "+", ONE))


def when(iteration, *body):
    return If(Binary("==", COUNTER, Constant(iteration)), list(body))


def findings(loop, before=(), result=ZERO, callees=()):
    body = [Declare(S.variable, ZERO), *before, loop, Jump("return", value=result)]
    program = Program([A, B, BYTES, G.variable], [*callees, Function("entry", [], body)])
    list_program(program)
    return predict(program).loops[loop.line]


def exact(loop, **details):
    return findings(loop, **details)[0]


def summary(finding):
    """Kind and variable, with the count of iterations and the distances."""
    return {
        (key.kind, key.variable): (found.iterations, {distance for _, distance in found.witnesses})
        for key, found in finding.dependences.items()
    }


class Dependences(unittest.TestCase):
    def test_recurrence(self):
        finding = exact(repeat(Assign(at(A, 3), at(A))))
        self.assertEqual((finding.verdict, finding.iterations), ("sequential", 8))
        self.assertEqual(summary(finding), {("RAW", "a"): (5, {3})})

    def test_a_later_read_does_not_hide_a_war(self):
        finding = exact(repeat(Assign(at(A), Binary("+", Binary("*", at(A), ONE), at(A, 1)))))
        self.assertEqual(finding.verdict, "needs-renaming")
        self.assertEqual(summary(finding), {("WAR", "a"): (7, {1})})

    def test_wide_stores_overlap_by_the_byte(self):
        finding = exact(repeat(Assign(Place(BYTES, (COUNTER,), view=U32), ONE)))
        self.assertEqual(summary(finding), {("WAW", "bytes"): (7, {1})})

    def test_only_the_deepest_common_loop_carries(self):
        inner = repeat(Assign(at(A, 1, INNER), at(A, 0, INNER)), counter=INNER)
        self.assertEqual(summary(exact(repeat(when(2, inner)))), {})

    def test_storage_born_in_an_iteration_carries_nothing(self):
        allocate = Declare(P, Call("malloc", (Constant(4),)))
        release = Evaluate(Call("free", (Address(first(P)),)))
        finding = exact(repeat(allocate, Assign(first(P), ONE), Assign(at(A), first(P)), release))
        self.assertEqual(finding.verdict, "parallel")

    def test_free_is_a_write(self):
        allocate = Declare(P, Call("calloc", (ONE, Constant(4))))
        release = when(7, Evaluate(Call("free", (Address(first(P)),))))
        finding = exact(repeat(Assign(at(A), first(P)), release), before=[allocate])
        self.assertEqual(summary(finding), {("WAR", "p"): (1, set(range(1, 8)))})

    def test_the_failing_test_counts_as_a_sink(self):
        loop = repeat(Assign(G, Constant(3)))
        loop.condition = Binary("<", COUNTER, G)
        finding = exact(loop, before=[Assign(G, ONE)])
        self.assertEqual((finding.iterations, summary(finding)["RAW", "g"]), (3, (3, {1})))


class Verdicts(unittest.TestCase):
    def test_an_exit_counts_even_if_never_taken(self):
        self.assertEqual(exact(repeat(when(99, Jump("break")))).verdict, "sequential")
        self.assertEqual(exact(repeat(when(3, Jump("continue")))).verdict, "parallel")

    def test_one_iteration_is_too_little_evidence(self):
        self.assertEqual(exact(repeat(Assign(at(A), ONE), trips=1)).verdict, "unknown")

    def test_scalar_roles(self):
        self.assertEqual(exact(repeat(Update(S, "-", at(A)))).reductions, {("s", "+")})
        self.assertEqual(exact(repeat(Update(S, "+", ONE), Assign(at(A), S))).verdict, "parallel")
        skipping = repeat(when(3, Jump("continue")), Update(S, "+", ONE), Assign(at(A), S))
        self.assertEqual(summary(exact(skipping))["RAW", "s"], (6, {1, 2}))

    def test_a_value_read_later_must_come_from_the_final_iteration(self):
        def setting_in(last):
            return exact(repeat(when(1, Assign(S, ONE)), when(last, Assign(S, ONE))), result=S)

        self.assertEqual((setting_in(7).verdict, setting_in(7).private), ("parallel", {"s"}))
        self.assertEqual(setting_in(6).verdict, "needs-renaming")

    def test_scratch_is_private_only_if_read_back(self):
        self.assertEqual(exact(repeat(Assign(first(B), ONE))).verdict, "needs-renaming")
        self.assertEqual(
            exact(repeat(Assign(first(B), ONE), Assign(at(A), first(B)))).private, {"b"}
        )

    def test_no_clause_reaches_a_global_that_a_callee_names(self):
        callee = Function("f", [], [Assign(G, ONE), Jump("return", value=G)])
        finding = exact(repeat(Evaluate(Call(callee)), Assign(at(A), G)), callees=[callee])
        self.assertEqual(finding.verdict, "needs-renaming")

    def test_a_reduction_in_a_callee_takes_the_name_of_its_storage(self):
        callee = Function("f", [P], [Update(first(P), "^", ONE), Jump("return", value=ZERO)])
        finding = exact(repeat(Evaluate(Call(callee, (Address(G),)))), callees=[callee])
        self.assertEqual((finding.verdict, finding.reductions), ("reduction", {("g", "^")}))

    def test_a_plain_read_spoils_a_reduction(self):
        loop = repeat(Update(G, "+", at(B)), Assign(at(A), G))
        self.assertEqual(exact(loop).verdict, "sequential")

    def test_a_global_with_a_fixed_step_is_an_induction(self) -> None:
        self.assertEqual(exact(repeat(Update(G, "+", ONE), Assign(at(A), G))).verdict, "parallel")

    def test_spoiling_the_whole_statement_is_tolerated(self):
        bucket = Place(B, (Binary("%", COUNTER, Constant(7)),))
        loop = repeat(Update(bucket, "+", ONE), when(3, Assign(at(A), at(B))))
        self.assertEqual([one.verdict for one in findings(loop)], ["reduction", "sequential"])

    def test_spoiling_one_inlined_copy_is_tolerated(self):
        callee = Function("f", [P], [Update(first(P), "^", ONE), Jump("return", value=ZERO)])
        targets = Place(A, (Binary("%", COUNTER, Constant(2)),)), first(B)
        calls = [Evaluate(Call(callee, (Address(target),))) for target in targets]
        loop = repeat(*calls, Assign(S, first(A)))
        self.assertEqual(
            [{name for name, _ in one.reductions} for one in findings(loop, callees=[callee])],
            [{"a", "b"}, set(), {"b"}],
        )

    def test_undefined_behaviour_is_refused(self):
        with self.assertRaises(Unusable):
            exact(repeat(Assign(at(A, 9), ONE)))


class Folding(unittest.TestCase):
    def test_an_update_in_two_spellings_is_refused_only_where_it_would_matter(self):
        def adding_through(pointee, target, source):
            loop = repeat(Assign(target, Binary("+", source, ONE)))
            return exact(loop, before=[Declare(P, Address(pointee))]).verdict

        self.assertEqual(adding_through(first(A), at(P), at(A)), "parallel")
        self.assertEqual(adding_through(first(A), first(P), at(A)), "needs-renaming")
        with self.assertRaises(Unusable):
            adding_through(first(A), first(P), first(A))

    def test_a_step_by_a_callee_is_refused_only_if_that_may_be_inlined(self):
        def stepping(noinline):
            body = [Update(first(P), "+", ONE), Jump("return", value=ZERO)]
            callee = Function("f", [P], body, noinline)
            loop = repeat(Evaluate(Call(callee, (Address(S),))), Assign(at(A), S))
            return exact(loop, callees=[callee]).verdict

        self.assertEqual(stepping(noinline=True), "sequential")
        with self.assertRaises(Unusable):
            stepping(noinline=False)


class Comparison(unittest.TestCase):
    def test_every_field_is_compared(self):
        loop = repeat(Assign(at(A, 3), at(A)))
        expected = findings(loop)
        store = {"line": loop.line + 1}
        flow = {"kind": "RAW", "variable": "a", "source": store, "sink": store}
        flow |= {"frequency": 5 / 8, "min_distance": 3, "max_distance": 3}
        right = {"line": loop.line, "verdict": "sequential", "invocations": 1, "iterations": 8}
        right |= {"private": [], "reductions": [], "dependences": [flow]}
        self.assertEqual(compare({loop.line: expected}, [right]).faults, [])
        wrong_flows = [{"frequency": 0.5}, {"min_distance": 2}, {"max_distance": 4}]
        wrong_flows += [{"kind": "WAW"}, {"variable": "b"}, {"source": {"line": 1}}]
        errors = [{"verdict": "parallel"}, {"invocations": 2}, {"iterations": 9}, {"line": 1}]
        errors += [{"private": [{"variable": "a"}]}, {"dependences": []}]
        errors += [{"reductions": [{"variable": "a", "operator": "+"}]}]
        errors += [{"dependences": [flow | wrong]} for wrong in wrong_flows]
        for error in errors:
            with self.subTest(error):
                self.assertTrue(compare({loop.line: expected}, [right | error]).faults)

    def test_a_seed_always_gives_the_same_case(self):
        self.assertEqual(make_case(7), make_case(7))


if __name__ == "__main__":
    unittest.main()
