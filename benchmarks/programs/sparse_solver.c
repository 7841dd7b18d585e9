// Jacobi iteration on a random sparse matrix: short rows and indirect reads.
#include <stdio.h>
#include <stdlib.h>

enum { PER_ROW = 12, SWEEPS = 80 };

int main(int argc, char **argv) {
  int rows = argc > 1 ? atoi(argv[1]) : 1000;
  int *column = malloc(sizeof(int) * rows * PER_ROW);
  double *weight = malloc(sizeof(double) * rows * PER_ROW);
  double *x = calloc(rows, sizeof(double)), *next = calloc(rows, sizeof(double));
  unsigned seed = 1;
  for (int k = 0; k < rows * PER_ROW; k++) {
    seed = seed * 1664525u + 1013904223u;
    column[k] = (seed >> 8) % rows;
    weight[k] = (seed & 15) / (16.0 * PER_ROW);
  }
  for (int sweep = 0; sweep < SWEEPS; sweep++) {
    for (int row = 0; row < rows; row++) {
      double sum = 1;
      for (int k = row * PER_ROW; k < (row + 1) * PER_ROW; k++) sum -= weight[k] * x[column[k]];
      next[row] = sum;
    }
    double *old = x;
    x = next, next = old;
  }
  printf("%.6f\n", x[rows / 2]);
  free(column), free(weight), free(x), free(next);
  return 0;
}
