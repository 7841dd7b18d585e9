// Each marked loop needs renaming. The mark says what `verify` must make of it.
#include <stdio.h>
#include <stdlib.h>
#define N 64
#define WIDTH 8

static long in[N], out[N], table[WIDTH], padded[WIDTH + 1];
static long *line;

static void show(void) {
  unsigned long hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + out[i];
  printf("%lu\n", hash);
}

static void spread(long *cells, long value) {
  for (int k = 0; k < WIDTH; k++) cells[k] = value * k;
}

static long fold(const long *cells) {
  long sum = 0;
  for (int k = 0; k < WIDTH; k++) sum = sum * 3 + cells[k];
  return sum;
}

static long through(long *cells, long value) {
  spread(cells, value);
  return fold(cells);
}

static long by_table(long value) { return through(table, value); }
static long by_line(long value) { return through(line, value); }
static long by_padded(long value) { return through(padded, value) + padded[WIDTH]; }

static void on_heap(void) {
  long(*rows)[2] = malloc(sizeof(long) * (WIDTH * 2));
  if (!rows) return;
  for (int i = 0; i < N; i++) { // right
    for (int k = 0; k < WIDTH; k++) rows[k][1] = in[i] + k;
    out[i] = rows[i % WIDTH][1] * rows[0][1];
  }
  free(rows);
}

static void by_parameter(long *cells) {
  for (int i = 0; i < N; i++) // right
    out[i] = through(cells, in[i]);
}

static void by_globals(void) {
  for (int i = 0; i < N; i++) out[i] = by_table(in[i]); // right
  show();
  for (int i = 0; i < N; i++) out[i] += by_line(in[i]); // right
  show();
  for (int i = 0; i < N; i++) out[i] += by_padded(in[i]); // reads a value from before
}

static long read_later(void) {
  long *last = calloc(WIDTH, sizeof *last);
  for (int i = 0; i < N; i++) out[i] = through(last, in[i]); // left alone
  return last[1];
}

static void data(void) {
  long *bins = calloc(WIDTH, sizeof *bins);
  for (int i = 0; i < N; i++) bins[in[i] % WIDTH] = i; // left alone
  free(bins);
}

int main(void) {
  long cells[WIDTH];
  line = malloc(WIDTH * sizeof *line);
  for (int i = 0; i < N; i++) in[i] = i * 7 % 13;
  on_heap();
  show();
  by_parameter(cells);
  show();
  by_globals();
  show();
  read_later();
  data();
  show();
}
