// Innermost loops that are swept, beside near twins whose rows of addresses meet.
#include <stdio.h>
#include <stdlib.h>
#define N 80000
static int a[2 * N], b[2 * N];
static double grid[50][700], total, scratch[64], out[40];

static void copy(int *to, const int *from, int n, int to_step, int from_step) {
  for (int i = 0; i < n; i++) //? parallel iterations=4000
    to[i * to_step] = from[i * from_step] + 1;
}
static void copy_onto_itself(int *to, const int *from, int n) {
  for (int i = 0; i < n; i++) //? sequential distance=999 iterations=2000
    to[i] = from[i] + 1;
}

int main(void) {
  for (int i = 0; i < 2 * N; i++) //? parallel iterations=160000
    a[i] = i % 9;
  copy(b, a, 1000, 1, 1);
  copy(b + 5000, a, 1000, -3, 0);
  copy(a, a + 1, 1000, 2, 2);
  copy(a, a, 1000, 1, 1);
  copy_onto_itself(a + 1000, a, 1000);
  copy_onto_itself(a + 999, a, 1000);

  // The greatest exact distance, and one past it.
  for (int i = 65536; i < N; i++) //? parallel
    b[i] = b[i - 65536] + 1;
  for (int i = 0; i < N; i++) //? sequential raw=a distance=65536
    a[i + 65536] = a[i] + 1;
  for (int i = 0; i < N; i++) //? sequential raw=b distance=65537
    b[i + 70000] = b[i] + 1;

  // A fixed address is carried by the iterations that others stand for, too.
  for (int i = 0; i < 1000; i++) //? sequential raw=total distance=1 frequency=0.999
    total = total * 0.5 + a[i];

  // Outer loops see every element of a sweep, and none in its holes.
  for (int row = 1; row < 50; row++)    //? sequential raw=grid distance=1
    for (int col = 0; col < 700; col++) //? parallel iterations=34300
      grid[row][col] = grid[row - 1][350] + col;
  for (int col = 0; col < 700; col++)  //? parallel
    for (int row = 0; row < 50; row++) //? parallel
      grid[row][col] *= 0.5;
  for (int step = 0; step < 2; step++) //? parallel
    for (int i = step; i < N; i += 2)  //? parallel
      b[i] += step;

  for (int k = 0; k < 40; k++) { //? parallel clause=scratch:private
    for (int i = 0; i < 64; i++) scratch[i] = k + i;
    out[k] = scratch[k];
  }

  // A narrow subscript that wraps is not affine.
  for (int i = 0; i < 300; i++) //? needs-renaming waw=b
    b[(unsigned char)i] = i;

  printf("%d %d %d %g %g %g\n", a[N], b[7], b[N], total, grid[49][3], out[39]);
  return 0;
}
