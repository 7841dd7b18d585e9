// Sorts pseudo-random numbers by merging, and prints a checksum of their order.
// Usage: mergesort [COUNT]
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT_RUN = 16 };

static void insertion_sort(unsigned *values, long count) {
  for (long next = 1; next < count; next++) {
    unsigned value = values[next];
    long k = next;
    for (; k > 0 && values[k - 1] > value; k--) values[k] = values[k - 1];
    values[k] = value;
  }
}

static void merge(unsigned *values, unsigned *spare, long half, long count) {
  long left = 0, right = half;
  for (long k = 0; k < count; k++) {
    if (right == count || (left < half && values[left] <= values[right]))
      spare[k] = values[left++];
    else
      spare[k] = values[right++];
  }
  memcpy(values, spare, count * sizeof *values);
}

static void sort(unsigned *values, unsigned *spare, long count) {
  if (count <= SHORT_RUN) {
    insertion_sort(values, count);
    return;
  }
  long half = count / 2;
  sort(values, spare, half);
  sort(values + half, spare + half, count - half);
  merge(values, spare, half, count);
}

int main(int argc, char **argv) {
  long count = argc > 1 ? atol(argv[1]) : 50000;
  unsigned *values = malloc(count * sizeof *values), *spare = malloc(count * sizeof *spare);
  if (!values || !spare) return 1;

  unsigned state = 1;
  for (long i = 0; i < count; i++) values[i] = state = state * 1664525 + 1013904223;
  sort(values, spare, count);

  unsigned checksum = 0;
  for (long i = 0; i < count; i++) checksum = checksum * 31 + values[i];
  printf("%u\n", checksum);
  free(spare);
  free(values);
  return 0;
}
