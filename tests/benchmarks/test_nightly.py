"""The judging of benchmarks, on made-up machines and histories. Nothing here is timed."""

import json
import random
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from history import Case, History, Night
from judging import LEAD_TO_ACQUIT, LEAD_TO_CONVICT, MOST_ROUNDS, Verdict, duel
from measuring import Failure
from trends import render


class NoisyMachine:
    """Its speed wanders, each run jitters, and one in twenty is held up badly."""

    def __init__(self, seed, jitter=0.05):
        self.dice = random.Random(seed)
        self.jitter = jitter
        self.pace = 1.0

    def contender(self, cost):
        def run():
            self.pace = min(max(self.pace * self.dice.lognormvariate(0, 0.04), 0.7), 1.5)
            delay = 3 if self.dice.random() < 0.05 else 1
            return {"seconds": cost * self.pace * delay * self.dice.lognormvariate(0, self.jitter)}

        return run


def verdicts(cost, jitter=0.05):
    machines = (NoisyMachine(seed, jitter) for seed in range(1000))
    return Counter(duel(m.contender(1), m.contender(cost), ["seconds"]).verdict for m in machines)


def replay(*seconds):
    taken = iter(seconds)
    return lambda: {"seconds": next(taken)}


class JudgingTest(unittest.TestCase):
    def test_unchanged_code_raises_no_alarm(self):
        for jitter in (0.05, 0.1):
            self.assertEqual(verdicts(1, jitter)[Verdict.REGRESSED], 0)

    def test_a_fifth_more_is_caught(self):
        self.assertGreater(verdicts(1.2)[Verdict.REGRESSED], 950)

    def test_a_gain_is_seen_and_is_no_alarm(self):
        found = verdicts(0.75)
        self.assertGreater(found[Verdict.IMPROVED], 950)
        self.assertEqual(found[Verdict.REGRESSED], 0)

    def test_rounds_stop_once_the_answer_is_clear(self):
        for cost, rounds in ((1, LEAD_TO_ACQUIT), (2, LEAD_TO_CONVICT)):
            fought = duel(lambda: {"seconds": 1}, lambda: {"seconds": cost}, ["seconds"])
            self.assertEqual((len(fought.rounds), fought.ratios), (rounds, {"seconds": cost}))

    def test_a_few_terrible_rounds_do_not_convict(self):
        fought = duel(lambda: {"seconds": 1}, replay(*[50] * 4, *[1] * 20), ["seconds"])
        self.assertEqual(fought.verdict, Verdict.STEADY)

    def test_going_second_is_not_held_against_a_build(self):
        run = replay(*[1, 1.5] * MOST_ROUNDS)
        self.assertEqual(duel(run, run, ["seconds"]).verdict, Verdict.UNSETTLED)

    def test_a_gain_in_one_cost_does_not_hide_a_loss_in_another(self):
        old, new = {"seconds": 2, "megabytes": 10}, {"seconds": 1, "megabytes": 12}
        self.assertEqual(duel(lambda: old, lambda: new, list(old)).verdict, Verdict.REGRESSED)

    def test_a_cost_may_be_zero(self):
        for cost, verdict in ((0, Verdict.STEADY), (5, Verdict.REGRESSED)):
            self.assertEqual(duel(lambda: {"n": 0}, lambda: {"n": cost}, ["n"]).verdict, verdict)


class HistoryTest(unittest.TestCase):
    """A made-up build is a file that says what each case costs."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def night(self, pace=1, accept=False, **costs):
        def install(prefix):
            prefix.mkdir()
            (prefix / "costs").write_text(json.dumps(costs))

        def case(name):
            def contender(build, _is_kept):
                if not build.exists() or not json.loads((build / "costs").read_text())[name]:
                    raise Failure("it <crashed>")
                return lambda: {"seconds": pace * json.loads((build / "costs").read_text())[name]}

            return Case(name, "Group", ["seconds"], contender)

        history = History(self.folder)
        build = history.keep(install)
        night = Night(f"2030-01-{len(history.nights) + 1:02}T00:00:00", "abc", "a <machine>")
        night.outcomes = {name: history.try_case(case(name), build, accept) for name in costs}
        history.add(night)
        return [outcome.verdict for outcome in night.outcomes.values()]

    def test_another_machine_is_no_regression(self):
        self.assertEqual(self.night(a=1), ["first"])
        self.assertEqual(self.night(a=1, pace=3), ["steady"])

    def test_small_losses_add_up(self):
        found = [self.night(a=1.04**night)[0] for night in range(4)]
        self.assertEqual(found, ["first", "steady", "steady", "regressed"])

    def test_a_regression_stands_until_it_is_mended_or_accepted(self):
        found = [self.night(a=cost)[0] for cost in (1, 2, 2, 1)]
        self.assertEqual(found, ["first", "regressed", "regressed", "steady"])
        self.night(a=2, accept=True)
        self.assertEqual(self.night(a=2), ["steady"])

    def test_each_case_guards_its_own_gain(self):
        self.night(a=1, b=1)
        self.assertEqual(self.night(a=0.5, b=1.08), ["improved", "steady"])
        self.assertEqual(self.night(a=0.7, b=1.15), ["regressed", "regressed"])

    def test_only_references_are_kept(self):
        self.night(a=1, b=1)
        self.night(a=0.5)
        self.night(a=0.25)
        self.night(a=9)
        self.assertEqual(len(list((self.folder / "builds").iterdir())), 2)
        self.assertEqual(self.night(a=0.25, b=2), ["steady", "regressed"])

    def test_a_failure_alarms_and_keeps_the_reference(self):
        self.night(a=1)
        self.assertEqual(self.night(a=None), ["failed"])
        self.assertTrue(History(self.folder).nights[-1].outcomes["a"].alarms)
        self.assertEqual(self.night(a=2), ["regressed"])

    def test_a_reference_that_cannot_run_is_replaced_with_a_note(self):
        self.night(a=1)
        next(self.folder.glob("builds/*/costs")).write_text('{"a": null}')
        self.assertEqual(self.night(a=2), ["first"])
        self.assertIn("the reference could not run", render(History(self.folder).nights))
        self.assertEqual(self.night(a=3), ["regressed"])

    def test_a_damaged_night_is_named(self):
        self.night(a=1)
        for text in ('{"time": ', "[]", '{"outcomes": {"a": {}}}'):
            (self.folder / "nights/torn.json").write_text(text)
            self.assertRaisesRegex(Failure, "torn.json", History, self.folder)

    def test_the_page_marks_regressions_and_keeps_text_as_text(self):
        for cost in (1, 1, 2, None):
            self.night(**{"<b>&": cost})
        page = render(History(self.folder).nights)
        self.assertEqual((page.count("<circle"), page.count('class="alarm"')), (3, 1))
        for text in ("&lt;b&gt;&amp;", "&lt;crashed&gt;", "&lt;machine&gt;"):
            self.assertIn(text, page)
        self.assertNotIn("<machine>", page)


if __name__ == "__main__":
    unittest.main()
