"""Threads, child processes and signal handlers are followed, and never support a false verdict."""

import textwrap
import unittest

from process_test import ProcessTest

WORK = """
    int cells[2][5001];
    void work(int *row) {
      for (int i = 0; i < 5000; i++) row[i] = i; // apart
      for (int i = 0; i < 5000; i++) row[i + 1] = row[i] / 2; // chained
    }
"""

# Each iteration of `relay` depends on the one before, but only by way of the other thread.
RELAY = """
    int sent[50], echoed[51];
    _Atomic int turn[50];
    pthread_barrier_t barrier;
    void *echo(void *unused) {
      for (int i = 0; i < 50; i++) {
        WAIT(1);
        echoed[i + 1] = sent[i];
        PASS(2);
      }
      return unused;
    }
    int main(void) {
      pthread_t thread;
      pthread_barrier_init(&barrier, NULL, 2);
      pthread_create(&thread, NULL, echo, NULL);
      for (int i = 0; i < 50; i++) { // relay
        sent[i] = echoed[i] + 1;
        PASS(1);
        WAIT(2);
      }
      pthread_join(thread, NULL);
      printf("%d", echoed[50]);
    }
"""


class Concurrency(ProcessTest):
    def assert_work_seen(self, times: int) -> None:
        self.assert_verdicts(apart="parallel", chained="sequential")
        loops = [loop for loop in self.report()["loops"] if loop["function"] == "work"]
        self.assertEqual([loop["iterations"] for loop in loops], [5000 * times] * 2)
        self.assertEqual(self.completeness(), [True])

    def test_threads(self) -> None:
        main = """
            void *start(void *row) { work(row); return NULL; }
            int main(void) {
              pthread_t threads[2];
              for (int t = 0; t < 2; t++) pthread_create(&threads[t], NULL, start, cells[t]);
              for (int t = 0; t < 2; t++) pthread_join(threads[t], NULL);
            }
        """
        self.build(WORK + main, "-pthread")
        self.run_program()
        self.assert_work_seen(2)

    def test_what_threads_share(self) -> None:
        main = """
            char flags[2];
            int turn, given, answer;
            pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
            pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
            void *start(void *unused) {
              pthread_mutex_lock(&lock);
              while (turn == 0) pthread_cond_wait(&changed, &lock);
              pthread_mutex_unlock(&lock);
              flags[1] = 1;
              answer = given; // answers
              return unused;
            }
            int main(void) {
              pthread_t thread;
              pthread_create(&thread, NULL, start, NULL);
              flags[0] = 1;
              given = 7; // gives
              pthread_mutex_lock(&lock);
              turn = 1;
              pthread_cond_signal(&changed);
              pthread_mutex_unlock(&lock);
              pthread_join(thread, NULL);
              given = answer; // takes
            }
        """
        self.build(main, "-pthread")
        self.run_program()
        found = [
            (each["variable"], each["kind"], self.tag(each["source"]), self.tag(each["sink"]))
            for each in self.report()["thread_sharing"]
            if each["variable"] != "turn"
        ]
        expected = [
            ("answer", "RAW", "answers", "takes"),
            ("given", "RAW", "gives", "answers"),
            ("given", "WAR", "answers", "takes"),
        ]
        self.assertEqual(found, expected)

    def test_std_thread(self) -> None:
        main = """
            #include <thread>
            int main() {
              std::thread other(work, cells[0]);
              work(cells[1]);
              other.join();
            }
        """
        self.write({"main.cpp": textwrap.dedent(WORK) + textwrap.dedent(main)})
        self.compile("main.cpp", "-pthread")
        self.run_program()
        self.assert_work_seen(2)

    def test_openmp(self) -> None:
        main = """
            int main(void) {
              long hash = 1;
              #pragma omp parallel for num_threads(2)
              for (int t = 0; t < 2; t++) work(cells[t]);
              #pragma omp parallel for num_threads(2) ordered
              for (int i = 0; i < 100; i++) {
                #pragma omp ordered
                hash = hash * 3 % 1001 + i;
              }
              #pragma omp parallel num_threads(2)
              for (int i = 0; i < 100; i++) { // waiting
                #pragma omp barrier
              }
              printf("%ld", hash);
            }
        """
        self.env["OMP_WAIT_POLICY"] = "passive"
        self.build(WORK + main, "-fopenmp")
        self.assertEqual(self.run_program().stdout, self.plain_output("main.c"))
        self.assert_work_seen(2)
        self.assert_verdicts(waiting="unknown")

    def test_a_loop_that_waits_at_a_barrier(self) -> None:
        wait = "pthread_barrier_wait(&barrier)"
        self.build(RELAY, "-pthread", f"-DWAIT(n)={wait}", f"-DPASS(n)={wait}")
        self.assertEqual(self.run_program().stdout, "50")
        self.assert_verdicts(relay="unknown")

    def test_a_loop_that_spins_on_atomics(self) -> None:
        spinning = RELAY.replace("i < 50", "i < 3").replace("echoed[50]", "echoed[3]")
        self.build(spinning, "-pthread", "-DWAIT(n)=while (turn[i] != n)", "-DPASS(n)=turn[i] = n")
        self.assertEqual(self.run_program().stdout, "3")
        self.assert_verdicts(relay="unknown")

    def test_fork_and_exec(self) -> None:
        main = """
            int main(int argc, char **argv) {
              work(cells[0]);
              if (argc > 1) return 0;
              for (int i = 0; i < 2; i++) { // forking
                if (fork() == 0) {
                  work(cells[1]);
                  if (i == 0) exit(0);
                  execl(argv[0], argv[0], "again", NULL);
                }
                wait(NULL);
              }
            }
        """
        self.build(WORK + main)
        self.run_program()
        self.assert_work_seen(4)
        self.assert_verdicts(forking="unknown")
        self.assertEqual(self.report()["thread_sharing"], [])

    def test_programs_that_a_script_starts(self) -> None:
        self.build(WORK + "int main(void) { work(cells[0]); }")
        self.write(
            {"all.sh": "#!/bin/sh\n./prog & env -i ./prog | cat; (cd /; $OLDPWD/prog); wait"}
        )
        self.tool("run", "--", "./all.sh")
        self.assert_work_seen(3)

    def test_closing_every_descriptor(self) -> None:
        main = """
            int main(int argc, char **argv) {
              for (int file = 0; file < 1024; file++) close(file);
              work(cells[0]);
              if (argc == 1) execl(argv[0], argv[0], "again", NULL);
            }
        """
        self.build(WORK + main)
        self.run_program()
        self.assert_work_seen(2)

    def test_a_handler_that_interrupts_events(self) -> None:
        main = """
            #include <sys/time.h>
            volatile sig_atomic_t ticks;
            void tick(int number) { ticks += number == SIGALRM; }
            int main(void) {
              signal(SIGALRM, tick);
              setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
              int rounds = 0;
              for (; ticks < 20; rounds++) work(cells[0]);
              for (int i = 0; i < 5000; i++) cells[1][i] = ticks; // watching
              printf("%d", rounds);
            }
        """
        self.build(WORK + main)
        self.assert_work_seen(int(self.run_program().stdout))
        self.assert_verdicts(watching="unknown")


if __name__ == "__main__":
    unittest.main()
