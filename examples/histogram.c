// Tries exposures for a synthetic photograph. For each, it counts how many pixels have each
// brightness, and prints how many come out very dark or very bright.
// Usage: histogram [EXPOSURES]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEVELS = 256, WIDTH = 640, HEIGHT = 480, PIXELS = WIDTH * HEIGHT };

// A bright spot on a dark ground, in units of light.
static void paint(float *image) {
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      image[y * WIDTH + x] = 900.0f / (900 + (x - 200) * (x - 200) + (y - 300) * (y - 300));
}

static void count_levels(const float *image, float exposure, long *counts) {
  for (int i = 0; i < PIXELS; i++) {
    float light = image[i] * exposure;
    int level = LEVELS * sqrtf(light / (1 + light));
    counts[level < LEVELS ? level : LEVELS - 1]++;
  }
}

int main(int argc, char **argv) {
  int exposures = argc > 1 ? atoi(argv[1]) : 3;
  float *image = malloc(PIXELS * sizeof *image);
  if (!image) return 1;
  paint(image);

  for (int exposure = 1; exposure <= exposures; exposure++) {
    long counts[LEVELS] = {0}, dark = 0, bright = 0;
    count_levels(image, exposure, counts);
    for (int level = 0; level < 32; level++) dark += counts[level], bright += counts[LEVELS - 1 - level];
    printf("%d: %ld dark, %ld bright\n", exposure, dark, bright);
  }
  free(image);
  return 0;
}
