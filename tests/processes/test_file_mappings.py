"""What one mapping of a file is given shows in another, at addresses that seem unrelated."""

import unittest

from process_test import ProcessTest

PROGRAM = """
    #include <sys/mman.h>
    static int file;
    static int *map(int protection, int flags, int page) {
      return mmap(0, 4096, PROT_READ | protection, flags, file, page * 4096);
    }
    int main(int argc, char **argv) {
      file = open("data", O_RDWR | O_CREAT, 0600);
      if (ftruncate(file, 8192) != 0) return 1;
      munmap(map(PROT_WRITE, MAP_SHARED, 0), 4096);
      volatile int *from = map(0, MAP_SHARED, 0);
      int *to = map(PROT_WRITE, argv[1][0] == 's' ? MAP_SHARED : MAP_PRIVATE, atoi(argv[2]));
      for (int i = 0; i < 100; i++) to[i + 1] = from[i] + 1; // shift
      printf("%d", to[2]);
    }
"""


class FileMappings(ProcessTest):
    def test_only_a_write_that_another_mapping_sees_blocks_loops(self) -> None:
        self.build(PROGRAM)
        cases = [("shared", "1", "1"), ("private", "0", "1"), ("shared", "0", "2")]
        for sharing, page, output in cases:
            with self.subTest(sharing=sharing, page=page):
                self.env["DP_HYBRID_DIR"] = sharing + page
                self.assertEqual(self.run_program(sharing, page).stdout, output)
                self.assert_verdicts(shift="parallel" if output == "1" else "unknown")


if __name__ == "__main__":
    unittest.main()
