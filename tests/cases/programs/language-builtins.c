// Complex numbers, and blocks from `alloca`.
#include <alloca.h>
#include <complex.h>
#include <stdio.h>

enum { N = 40 };
double complex bins[4];
int cells[N];

int main(void) {
  double complex z = 1;
  for (int i = 0; i < N; i++) //? reduction reduction=z:+
    z += i * I + 1;
  // GCC's `atomic` takes no complex number.
  for (int i = 0; i < N; i++) //? sequential raw=bins
    bins[i % 4] += i * I + 1;

  int* blocks[N];
  for (int i = 0; i < N; i++) { //? unknown obstacle=thread-local
    blocks[i] = alloca(sizeof(int));
    *blocks[i] = i;
  }
  for (int i = 0; i < N; i++) { //? parallel rewrite=no
    int* scratch = alloca((i + 1) * sizeof(int));
    scratch[i] = *blocks[i];
    cells[i] = scratch[i];
  }
  printf("%g %g %d\n", cimag(z), creal(bins[1]), cells[7]);
}
