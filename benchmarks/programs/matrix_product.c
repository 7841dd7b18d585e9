// An affine nest that reuses its data.
#include <stdio.h>
#include <stdlib.h>

static void multiply(int n, double *product, const double *left, const double *right) {
  for (int row = 0; row < n; row++)
    for (int k = 0; k < n; k++)
      for (int column = 0; column < n; column++)
        product[row * n + column] += left[row * n + k] * right[k * n + column];
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 100;
  double *left = malloc(sizeof(double) * n * n), *right = malloc(sizeof(double) * n * n);
  double *product = calloc((size_t)n * n, sizeof(double));
  for (int i = 0; i < n * n; i++) left[i] = i % 11, right[i] = i % 7;
  multiply(n, product, left, right);
  double trace = 0;
  for (int i = 0; i < n; i++) trace += product[i * n + i];
  printf("%.0f\n", trace);
  free(left), free(right), free(product);
  return 0;
}
