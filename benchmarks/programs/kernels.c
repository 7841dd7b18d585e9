// Affine kernels, each with its own set-up and checksum. Usage: kernels NAME ORDER
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double* filled(long count) {
  double* values = malloc(count * sizeof *values);
  for (long i = 0; i < count; i++) values[i] = (double)(i & 63) / 64;
  return values;
}

static double total(const double* values, long count) {
  double sum = 0;
  for (long i = 0; i < count; i++) sum += values[i];
  return sum;
}

static double product(long n) {
  double *a = filled(n * n), *b = filled(n * n), *c = filled(n * n);
  for (long i = 0; i < n; i++)
    for (long k = 0; k < n; k++)
      for (long j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
  return total(c, n * n);
}

static double elimination(long n) {
  double(*a)[n] = (void*)filled(n * n);
  for (int i = 0; i < n; i++) a[i][i] += n;
  for (int pivot = 0; pivot < n; pivot++) {
    for (int row = pivot + 1; row < n; row++) {
      const double factor = a[row][pivot] /= a[pivot][pivot];
      for (int column = pivot + 1; column < n; column++)
        a[row][column] -= factor * a[pivot][column];
    }
  }
  return total(*a, n * n);
}

static void relax(long n, double* to, const double* from) {
  for (long i = 1; i < n - 1; i++)
    for (long at = i * n + 1; at < i * n + n - 1; at++)
      to[at] = (from[at - n] + from[at - 1] + from[at + 1] + from[at + n]) / 4;
}

static double stencil(long n) {
  double(*even)[n] = (void*)filled(n * n), (*odd)[n] = (void*)filled(n * n);
  for (int step = 0; step < n / 2; step++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        odd[i][j] = (even[i - 1][j] + even[i][j - 1] + even[i][j + 1] + even[i + 1][j]) / 4;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        even[i][j] = (odd[i - 1][j] + odd[i][j - 1] + odd[i][j + 1] + odd[i + 1][j]) / 4;
  }
  return total(*even, n * n);
}

static double swapping(long n) {
  double *now = filled(n * n), *next = filled(n * n);
  for (int step = 0; step < n; step++) {
    relax(n, next, now);
    double* old = now;
    now = next;
    next = old;
  }
  return total(now, n * n);
}

static double paths(long n) {
  double(*cost)[n] = (void*)filled(n * n);
  for (int via = 0; via < n; via++)
    for (int from = 0; from < n; from++)
      for (int to = 0; to < n; to++) {
        const double detour = cost[from][via] + cost[via][to];
        cost[from][to] = detour < cost[from][to] ? detour : cost[from][to];
      }
  return total(*cost, n * n);
}

static double matrix_vector(long n) {
  double *a = filled(n * n), *x = filled(n), *y = filled(n);
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
  return total(y, n);
}

static double copy(long n) {
  double *from = filled(n * n), *to = malloc(n * n * sizeof *to);
  for (long i = 0; i < n * n; i++) to[i] = from[i];
  return total(to, n * n);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    double (*run)(long order);
  } kernels[] = {{"product", product}, {"elimination", elimination},
                 {"stencil", stencil}, {"swapping-stencil", swapping},
                 {"paths", paths},     {"matrix-vector", matrix_vector},
                 {"copy", copy}};
  for (size_t i = 0; argc == 3 && i < sizeof kernels / sizeof *kernels; i++)
    if (strcmp(argv[1], kernels[i].name) == 0)
      return printf("%g\n", kernels[i].run(atol(argv[2]))) < 0;
  fputs("usage: kernels NAME ORDER\n", stderr);
  return 2;
}
