// Finds the bright spots in a noisy grey-scale image. Its loops show each of dp-hybrid's verdicts.
//
//   segment [PASSES]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 512, HEIGHT = 384, LEVELS = 256, RADIUS = 2 };

static unsigned char image[HEIGHT][WIDTH];
static unsigned char smooth[HEIGHT][WIDTH];
static int histogram[LEVELS];

// Parallel: each pixel is a function of its position. Every thread needs a `wave` of its own.
static void draw_spots(void) {
  double wave;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) {
      wave = sin(x * 0.05) * sin(y * 0.07);
      image[y][x] = (unsigned char)(110 + 90 * wave);
    }
}

// Sequential: the pixels are independent, but each call of rand() depends on the one before.
static void add_noise(void) {
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      image[y][x] += rand() % 32;
}

// Needs renaming: a pixel is read by its left neighbour and then overwritten. Writing to a second
// array, as blur() does, would make the inner loop parallel.
static void soften_rows(void) {
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH - 1; x++)
      image[y][x] = (image[y][x] + image[y][x + 1]) / 2;
}

// Parallel over the pixels, with a reduction over each one's neighbours. Most of the work is here.
static void blur(void) {
  for (int y = RADIUS; y < HEIGHT - RADIUS; y++)
    for (int x = RADIUS; x < WIDTH - RADIUS; x++) {
      int sum = 0;
      for (int dy = -RADIUS; dy <= RADIUS; dy++)
        for (int dx = -RADIUS; dx <= RADIUS; dx++)
          sum += image[y + dy][x + dx];
      smooth[y][x] = sum / ((2 * RADIUS + 1) * (2 * RADIUS + 1));
    }
}

// A reduction on an array: many pixels hit one bin, but only ever add to it.
static void count_levels(void) {
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      histogram[smooth[y][x]]++;
}

// Both sequential: a running total needs the one before it, and a search ends when it finds.
static int brightest_tenth(void) {
  int up_to[LEVELS] = {histogram[0]};
  for (int level = 1; level < LEVELS; level++)
    up_to[level] = up_to[level - 1] + histogram[level];

  for (int level = 0; level < LEVELS; level++)
    if (up_to[level] >= up_to[LEVELS - 1] * 0.9) return level;
  return LEVELS - 1;
}

int main(int argc, char** argv) {
  const int passes = argc > 1 ? atoi(argv[1]) : 1;
  draw_spots();
  add_noise();

  // Unknown: one iteration shows nothing about the next. Profile `segment 3` to settle it.
  for (int pass = 0; pass < passes; pass++)
    soften_rows();

  blur();
  count_levels();
  printf("The spots are brighter than level %d.\n", brightest_tenth());
  return 0;
}
