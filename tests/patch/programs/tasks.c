// See loops.c for the notes. Each stands on a line of the region that it is about.
#include <stdio.h>
#define N 4096
static int left[N], right[N];

static void fill(int *to, int seed) {
  for (int i = 0; i < N; i++) to[i] = seed = (seed * 75 + 74) % 65537;
}

static long digest(const int *from) {
  long hash = 0;
  for (int i = 0; i < N; i++) hash = (hash * 31 + from[i]) % 1000003;
  return hash;
}

static void calls(void) {
  fill(left, 1); //> parallel sections
  fill(right, 2);
  const long first = digest(left);
  long second = digest(right);
  printf("%ld\n", first - second);
}

static void loops(void) {
  int i;
  for (i = 1; i < N; i++) left[i] ^= left[i - 1] / 3;
  for (i = 1; i < N; i++) right[i] ^= right[i - 1] / 5;
  printf("%d\n", left[N - 1] + right[N - 1]); //> parallel sections private(i)
}

static void counter_read_later(void) {
  int i;
  for (i = 1; i < N; i++) left[i] ^= left[i - 1] / 3;
  for (i = 1; i < N - 1; i++) right[i] ^= right[i - 1] / 5;
  printf("%d\n", i); //! `i`
}

static void one_buffer(void) {
  fill(left, 3); //! two tasks use
  fill(left, 4);
}

static long paths(int across, int down) {
  if (across == 0 || down == 0) return 1;
  long by_row = paths(across - 1, down); //> task default(shared)
  long by_column = paths(across, down - 1);
  return by_row + by_column;
}

static long fibonacci(int n) {
  if (n < 2) return n;
  return fibonacci(n - 1) + fibonacci(n - 2); //! a statement on a line of its own
}

int main(void) {
  calls();
  loops();
  counter_read_later();
  one_buffer();
  printf("%ld\n", paths(9, 9));
  printf("%ld\n", fibonacci(22));
  printf("%ld\n", digest(left));
}
