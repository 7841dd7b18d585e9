// Draws the upper half of the Mandelbrot set into mandelbrot.pgm. The rows near the axis take
// far longer than those at the top.
// Usage: mandelbrot [WIDTH]
#include <stdio.h>
#include <stdlib.h>

enum { MOST_STEPS = 255 };

static int steps_to_escape(double re, double im) {
  double x = 0, y = 0;
  int steps = 0;
  while (steps < MOST_STEPS && x * x + y * y <= 4) {
    double next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
    steps++;
  }
  return steps;
}

int main(int argc, char **argv) {
  int width = argc > 1 ? atoi(argv[1]) : 400, height = width / 2;
  unsigned char *image = malloc((size_t)width * height);
  FILE *file = fopen("mandelbrot.pgm", "wb");
  if (!image || !file) return 1;

  long inside = 0;
  for (int row = 0; row < height; row++) {
    for (int column = 0; column < width; column++) {
      int steps = steps_to_escape(-2 + 2.6 * column / width, 1.3 - 1.3 * row / height);
      image[(size_t)row * width + column] = steps;
      inside += steps == MOST_STEPS;
    }
  }

  fprintf(file, "P5\n%d %d\n%d\n", width, height, MOST_STEPS);
  fwrite(image, width, height, file);
  printf("area of the set: %.4f\n", 2 * 2.6 * 1.3 * inside / width / height);
  free(image);
  return fclose(file) != 0;
}
