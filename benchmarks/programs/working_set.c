// Reads and writes every ELEMENT of so many megabytes, at addresses that no proof covers.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  size_t count = (argc > 1 ? atol(argv[1]) : 1) * 1000000 / sizeof(ELEMENT) / 16 * 16;
  ELEMENT *cells = malloc(count * sizeof *cells);
  for (size_t i = 0; i < count; i++) cells[i] = i * 2654435761u >> 7;
  for (size_t i = 0; i < count; i++) cells[i] += cells[i ^ (cells[i] & 15)];
  ELEMENT sum = 0;
  for (size_t i = 0; i < count; i++) sum += cells[i];
  printf("%llu\n", (unsigned long long)sum);
  free(cells);
  return 0;
}
