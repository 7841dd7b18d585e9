// An update stays one, whatever inlining could fold it into.
#include <limits.h>
#include <stdio.h>

enum { N = 100 };
int sum, product = 1, mask = -1, flags, all = 1, any, least = N, cells[N];

static void add(int* to, int n) { *to = n + *to; }
static void addNothing(int* to) { *to += 0; }
static void addDifference(int* to, int a, int b) { *to += a - b; }
static void scale(int* to, int n) { *to *= n; }
static void keep(int* to, int bits) { *to &= bits; }
static void set(int* to, int bits) { *to |= bits; }
static void require(int* to, int holds) { *to = *to && holds; }
static void allow(int* to, int holds) { *to = holds || *to; }
static void lower(int* to, int n) {
  if (n < *to) *to = n;
}
static int plus(int a, int b) { return a + b; }
static void copy(int* to, int n) { *to = n; }
static void put(int* to, int n, int twice) {
  if (twice) to[1] = n;
  *to = n;
}

int main(void) {
  for (int i = 0; i < N; i++) //? reduction reduction=sum:+
    add(&sum, 0);
  for (int i = 0; i < N; i++) { //? reduction reduction=sum:+
    add(&sum, i);
    addNothing(&sum);
    addDifference(&sum, i, i);
  }
  for (int i = 0; i < N; i++) { //? reduction reduction=product:* reduction=mask:& reduction=flags:|
    scale(&product, 1);
    scale(&product, 0);
    keep(&mask, -1);
    keep(&mask, 0);
    set(&flags, 0);
    set(&flags, -1);
  }
  for (int i = 0; i < N; i++) { //? reduction reduction=all:&& reduction=any:||
    require(&all, i < N);
    require(&all, 0);
    allow(&any, i == N);
    allow(&any, 1);
  }
  for (int i = 0; i < N; i++) { //? reduction reduction=least:min
    lower(&least, N - i);
    lower(&least, INT_MAX);
  }
  int total = 0;
  for (int i = 0; i < N; i++) //? reduction reduction=total:+
    total = plus(total, 0);

  for (int i = 0; i < N; i++) //? sequential raw=sum
    copy(&sum, sum);
  for (int i = 0; i < N; i++) { //? sequential raw=sum
    const int old = sum;
    add(&sum, 1); // The next line undoes this.
    sum = old + 2;
  }
  for (int i = 0; i < N; i++) { //? reduction reduction=sum:+
    const int old = sum;
    add(&flags, 1);
    sum = old + 2;
  }
  for (int i = 0; i < N; i++) //? parallel proved=yes
    put(&cells[i], i, 0);
  printf("%d %d %d %d %d %d %d %d %d\n", sum, product, mask, flags, all, any, least, total,
         cells[9]);
}
