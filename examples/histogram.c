// Counts how many pixels of a synthetic photograph have each brightness.
// Usage: histogram [SIDE]
#include <stdio.h>
#include <stdlib.h>

enum { LEVELS = 256 };

typedef struct {
  unsigned char red, green, blue;
} Pixel;

static unsigned scramble(unsigned x) {
  x = (x ^ x >> 16) * 0x45d9f3bU;
  x = (x ^ x >> 16) * 0x45d9f3bU;
  return x ^ x >> 16;
}

// Two gradients and some grain.
static void paint(Pixel *image, int side) {
  for (int y = 0; y < side; y++) {
    for (int x = 0; x < side; x++) {
      unsigned grain = scramble(y * side + x);
      image[(long)y * side + x] = (Pixel){x * 224 / side + grain % 32, y * 224 / side, grain >> 24};
    }
  }
}

static void count_levels(const Pixel *image, long pixels, long *counts) {
  for (long i = 0; i < pixels; i++) {
    int level = (299 * image[i].red + 587 * image[i].green + 114 * image[i].blue) / 1000;
    counts[level]++;
  }
}

int main(int argc, char **argv) {
  int side = argc > 1 ? atoi(argv[1]) : 1000;
  long pixels = (long)side * side;
  Pixel *image = malloc(pixels * sizeof *image);
  long *counts = calloc(LEVELS, sizeof *counts);
  if (!image || !counts) return 1;

  paint(image, side);
  count_levels(image, pixels, counts);
  for (int level = 0; level < LEVELS; level++) printf("%3d %ld\n", level, counts[level]);
  free(counts);
  free(image);
  return 0;
}
