// A verdict must not depend on how long ago the updated bytes were last written. Each loop but the
// first once reads its maximum by another name too, without ever raising it.
#include <stdio.h>
#include <stdlib.h>
static int out[8], noise[64];

static void apart(int *most, int *seen, int base) {
  for (int i = base; i < base + 8; i++) { //? reduction
    out[i - base] = *seen;
    if (i > *most) *most = i;
  }
}
static void soon(int *most, int *seen, int base) {
  for (int i = base; i < base + 8; i++) { //? sequential
    out[i - base] = *seen;
    if (i > *most) *most = i;
  }
}
static void late(int *most, int *seen, int base) {
  for (int i = base; i < base + 8; i++) { //? sequential
    out[i - base] = *seen;
    if (i > *most) *most = i;
  }
}

static void pass_time(void) {
  for (int i = 0; i < 100000; i++) noise[noise[i % 64] % 64] += i & 1;
}

int main(void) {
  int *far = (int *)calloc(4096, sizeof(int)) + 2048, *near = calloc(3, sizeof(int));
  *near = *far = 99;
  apart(near + 2, near, 100);
  soon(near, near, 0);
  soon(near, near + 1, 100);
  pass_time();
  late(far, far, *far - 99);
  pass_time();
  late(far, far + 1, 100);
  printf("%d %d\n", *near, *far);
}
