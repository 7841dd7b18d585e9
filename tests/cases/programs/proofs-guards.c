// Loops whose guards hold, beside twins that are given the values for which they fail.
#include <stdio.h>
#include <stdlib.h>
static int a[70000];
static unsigned char bytes[300];
struct table { int n; int *cells; };

static void narrow(int n) {
  for (int i = 0; i < n; i++) //? parallel proved=yes
    a[(unsigned char)i] = i;
}
static void narrow_wrapping(int n) {
  for (int i = 0; i < n; i++) //? needs-renaming proved=no waw=a
    a[(unsigned char)i] = i;
}

static void offset(unsigned from, unsigned n) {
  for (unsigned i = 0; i < n; i++) //? parallel proved=yes
    a[from + i] += 1;
}
static void offset_overflowing(unsigned from, unsigned n) {
  for (unsigned i = 0; i < n; i++) //? sequential proved=no raw=a distance=1
    a[(from + i) * 65536 * 65536 + 1] = a[1] / 2 + i;
}

static void until(unsigned short from, unsigned short to) {
  for (unsigned short i = from; i != to; i++) //? parallel proved=yes iterations=20
    a[i] = i;
}
static void until_wrapping(unsigned short from, unsigned short to) {
  for (unsigned short i = from; i != to; i++) //? parallel proved=no iterations=20
    a[i] = i;
}

static void stepping(int from, int step) {
  for (int i = from; i < 100; i += step) //? parallel proved=yes iterations=25
    a[i] = i;
}
static void stepping_back(unsigned from, unsigned step) {
  for (unsigned i = from; i < 100; i += step) //? parallel proved=no iterations=25
    a[i] = i;
}

static void strided(int *to, int stride) {
  for (int i = 0; i < 50; i++) //? needs-renaming proved=yes waw=to
    to[i * stride] = i;
}

static void fill(unsigned char *to, const unsigned char *n) {
  for (int i = 0; i < *n; i++) //? parallel proved=yes iterations=200
    to[i] = 9;
}
static void fill_over_bound(unsigned char *to, const unsigned char *n) {
  for (int i = 0; i < *n; i++) //? sequential proved=no iterations=21
    to[i] = 9;
}

static void copy(int *to, const int *from) {
  for (int i = 0; i < 100; i++) //? sequential proved=yes invocations=300 raw=from distance=7
    to[i] = from[i] + 1;
}

// Its pointer may be read before the nest only if the nest would read it.
__attribute__((noinline)) static void lower_triangle(const struct table *table, int n) {
  for (int i = 0; i < n; i++)   //? parallel proved=yes iterations=30
    for (int j = 0; j < i; j++) //? parallel proved=yes iterations=435
      table->cells[i * 30 + j] = j;
}

int main(int argc, char **argv) {
  (void)argv;
  narrow(256);
  narrow_wrapping(257);
  offset(5, 100);
  offset_overflowing(5, 100);
  until(65000, 65020);
  until_wrapping(65530, 14);
  stepping(0, 4);
  stepping_back(99, -4);
  strided(a + 100, -2);
  strided(a, 0);

  bytes[250] = 200;
  fill(bytes, bytes + 250);
  bytes[20] = 200;
  fill_over_bound(bytes, bytes + 20);

  for (int call = 1; call <= 300; call++) copy(a + (call == 257 ? 7 : 1000), a);

  struct table table = {30, a + 2000};
  lower_triangle(&table, table.n);
  lower_triangle(argc > 9 ? &table : NULL, 0);
  printf("%d %d %d %d\n", a[1], a[1099], a[2800], bytes[21]);
  return 0;
}
