// `//> TEXT` is the pragma that the line must get, after `#pragma omp`; `//! TEXT` is part of the
// reason why it must get none.
#include <stdio.h>
#include <stdlib.h>
#define N 200
#define BINS 16
#define EACH(i) for (int i = 0; i < N; i++)
#define HALF(x) x / 2
#define COUNT(x) x++

static int in[N], out[N], grid[3][N], seen;
static long huge[1 << 19];
static double scale;
static long *global_bins;

static void show(long value) {
  unsigned long hash = value;
  for (int i = 0; i < N; i++) hash = hash * 31 + out[i];
  printf("%lu\n", hash);
}

static unsigned churn(unsigned x, int rounds) {
  while (rounds-- > 0) x = x * 1664525 + 1013904223;
  return x >> 8;
}

static void privates(int none) {
  int i, j, t, last = 0, step = 0, scratch[4];
  for (i = 0; i < N; i++) { //> parallel for
    int own = in[i];
    out[i] = own * own;
  }
  for (i = 0; i < N; i++) { //> parallel for private(j, scratch, t)
    for (j = 0; j < 4; j++) scratch[j] = in[i] + j;
    t = scratch[i % 4];
    out[i] += t;
  }
  for (i = 0; i < N; i++) //> parallel for lastprivate(i, last)
    out[i] += last = in[i];
  show(i + last);
  for (int end = N; end >= none; end -= N) {
    for (j = 5; j < end; j++) out[j]++; //> parallel for lastprivate(j)
    show(j);
    for (int k = 5; k < end; k++) //> parallel for firstprivate(last) lastprivate(last)
      last = in[k];
    show(last);
  }
  for (i = 0; i < N / 2; i++) //> parallel for linear(step:2)
    out[step] += i, step += 2;
  int *back = out + N - 1;
  for (unsigned k = 0; k < N / 2; k++) //> parallel for linear(back:-1L)
    *back-- += k;
  show(step);
}

static void conditional(int wanted) {
  int last = -1, found = -1, odd = 0, never = 0;
  for (int i = 0; i < N; i++) //! only some iterations assign `last`
    if (i % 3 == (N - 1) % 3) last = in[i];
  for (int i = 0; i < N; i++) //! only some iterations assign `found`
    if (i == wanted) found = in[i];
  for (int i = 0; i < N; i++) //> parallel for
    if (i == wanted) odd = 1;
  for (int i = 0; i < N; i++) { //! assigns the shared `never`, and never ran
    if (in[i] < 0)
      never = never * 2 + i;
    out[i]++;
  }
  show(last + found + odd + never);
}

struct tally {
  long total;
  int best, bins[BINS];
};

static void count_into(int *bins) {
  for (int i = 0; i < N; i++) //> parallel for reduction(+:bins[:BINS])
    bins[in[i] % BINS]++;
}

static void count_anywhere(int *bins, int size) {
  for (int i = 0; i < N; i++) //> parallel for
    bins[in[i] % size] += 2;
}

static void note(int value) {
  for (int k = 0; k < 2; k++)
    seen += value;
}

static void reductions(struct tally *tally, struct tally *absent) {
  long sum = 0;
  int least = 1000, table[BINS] = {0}, *heap = calloc(BINS, sizeof *heap);
  for (int i = 0; i < N; i++) { //> parallel for reduction(+:sum, table) reduction(min:least)
    sum += in[i];
    if (in[i] < least) least = in[i];
    table[in[i] % BINS]++;
  }
  count_into(heap);
  count_into(table);
  global_bins = calloc(BINS, sizeof *global_bins);
  for (int i = 0; i < N; i++) //> parallel for reduction(+:global_bins[:BINS])
    global_bins[in[i] % BINS] += i;
  show(global_bins[3]);
  count_anywhere(table, 3);
  count_anywhere(tally->bins, 5);
  for (int i = 0; i < N; i++) //> parallel for
    huge[in[i]] += i;
  for (int i = 0; i < N; i++) //> parallel for reduction(+:tally_total_l*)
    tally->total = tally->total + in[i];
  for (int i = 0; i < N; i++) //> parallel for reduction(max:tally_best_l*)
    if (in[i] > tally->best) tally->best = in[i];
  for (int i = 0; i < N; i++) //> parallel for
    if (i > tally->bins[in[i] % BINS]) tally->bins[in[i] % BINS] = i;
  for (struct tally *each = tally;; each = absent) {
    for (int i = 0; i < N; i++) //> parallel for reduction(+:each_total_l*)
      if (each) each->total += i;
    if (each == absent) break;
  }
  for (int i = 0; i < N; i++) //> parallel for
    note(in[i]);
  for (int i = 0; i < N; i++) //! is in a macro, or is not a statement of its own
    COUNT(tally->bins[in[i] % 2]);
  for (int i = 0; i < BINS; i++) out[i] = table[i] + 3 * heap[i] + 7 * tally->bins[i];
  show(sum + least + huge[7] + tally->total + tally->best + seen);
  free(heap);
}

struct point {
  double x, y;
};

static struct point add(struct point a, struct point b) {
  return (struct point){a.x + b.x, a.y + b.y};
}

static void whole_structs(void) {
  struct point centre = {1, 2};
  for (int i = 0; i < N; i++) //> parallel for reduction(centre_s*:centre)
    centre = add(centre, (struct point){in[i], i});
  show(centre.x * 3 + centre.y);
}

static void smooth(int count) {
  for (int i = 0; i < count; i++) //> parallel for if(count >= *)
    out[i] += churn(i, 30);
}

static void schedules(void) {
  int i, j;
  for (i = 0; i < 3; i++) //> parallel for collapse(2)
    for (j = 0; j < N; j++) grid[i][j] = in[j] + i;
  for (i = 0; i < 3; i++) //> parallel for private(j) schedule(dynamic)
    for (j = i; j < N; j++) grid[i][j]++;
  for (i = 0; i < N; i++) //> parallel for schedule(dynamic*)
    out[i] = churn(grid[2][i], i > N / 2 ? 900 : 1);
  for (i = 0; i < 20; i++) smooth(i == 7 ? N : 2);
  show(0);
}

static void in_order(void) {
  unsigned hash = 1;
  for (int i = 0; i < 8; i++) { //> parallel for ordered schedule(static, 1)
    unsigned value = churn(i, 5000);
    hash = hash * 31 + value;
    printf("%u\n", value);
  }
  for (int i = 0; i < 8; i++) { //! `hash`
    unsigned value = churn(hash, 5000);
    hash = hash * 31 + value;
  }
  show(hash);
}

static void rescale(int i) {
  for (int k = 0; k < 2; k++) scale = i + k;
}

static void forms(int flag) {
  int i = 0;
  while (i < N) //! OpenMP takes no `while` loop
    out[i++]++;
  EACH(k) out[k]++; //! comes from a macro
  for (int k = 0, end = N; k < end; k++) //! does not accept the loop's header
    out[k]++;
  for (i = 0; i < N; i++) { //! `scale`
    rescale(i);
    out[i] += scale;
  }
#pragma GCC unroll 2
  for (i = 0; i < N; i++) out[i]++; //! has a pragma or an attribute already
  struct tally tally = {0};
  if (flag) for (i = 0; i < N; i++) tally.total += HALF(i) /* ; */ ; else out[0] = 0; //> parallel for reduction(+:tally_total_l*)
  switch (flag) {
  case 1: for (i = 0; i < N; i++) out[i] += i; //> parallel for
  }
  show(tally.total);
}

int main(int argc, char **argv) {
  struct tally tally = {0};
  for (int i = 0; i < N; i++) in[i] = i * 37 % 101;
  privates(argc - 1);
  conditional(17);
  reductions(&tally, argc > 1 ? &tally : NULL);
  whole_structs();
  schedules();
  in_order();
  forms(argv != NULL);
}
