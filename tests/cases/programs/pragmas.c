// Loops that OpenMP would reject or change as they are spelled, each with a near twin.
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define N 64
static int in[N], out[N], tests;
int hidden;

static void show(int value) {
  unsigned hash = value;
  for (int i = 0; i < N; i++) hash = hash * 31 + out[i];
  printf("%u\n", hash);
}
__attribute__((noinline)) static int counted_bound(void) { return tests++, N; }

__attribute__((noinline)) static void start_behind_pointer(const int *first, int *to, double *real) {
  for (int k = *first; k < N; k++) //? parallel rewrite=yes
    to[k] = k + 1;
  for (int k = *first; k < N; k++) //? parallel rewrite=no
    real[k] = k;
}

static void headers(int n) {
  double real[N];
  start_behind_pointer(out, out, real);
  int lo = 5, g = 0, i;
  for (int k = lo; k < N; k++) //? parallel rewrite=no
    out[k] = lo;
  for (int k = lo; k < N; k++) //? parallel rewrite=yes
    lo = k, out[k] += lo;
  for (int k = 0; k < (g++, N); k++) //? sequential
    out[k]++;
  for (int k = 0; k < counted_bound(); k++) //? sequential raw=tests
    out[k]++;
  for (int k = 0; k < N; k++, g += k) //? reduction rewrite=yes
    out[k]++;
  for (int k = 0, end = n; k < end; k++) //? parallel rewrite=yes
    out[k]++;
  for (i = 0, lo = 2; i < N; i++) //? parallel rewrite=yes
    out[i] += lo;
  show(g + tests);
}

#define EACH(k, n) for (int k = 0; k < (n); k++)
static void spellings(int n) {
  struct { int k, step; } at = {0, 2}, *by = &at;
  struct { int k; } only;
  int i;
  for (i = n - 1; i; i--) //? parallel rewrite=yes
    out[i]++;
  for (i = n - 1; i != 0; --i) //? parallel rewrite=no
    out[i]++;
  for (i = 0; (long)i < n + 0L; i++) //? parallel rewrite=yes
    out[i]++;
  for (i = 0; i < n; i = i + 1 + 1) //? parallel rewrite=yes
    out[i]++;
  for (i = 0; i < n; i = i + (1 + 1)) //? parallel rewrite=no
    out[i]++;
  for (i = 0; n > i; i = 2 + i) //? parallel rewrite=no
    out[i]++;
  for (i = 0; i < n; i = i + by->step) //? parallel rewrite=no
    out[i]++;
  for (int *p = out; p < out + N; p = &p[1]) //? parallel rewrite=yes
    ++*p;
  for (only.k = 0; only.k < n; only.k++) //? parallel rewrite=yes
    out[only.k]++;
  for (unsigned long k = 0; //? parallel rewrite=no
       k <= /* last; */ N - 1; // (
       k += 1)
    out[k]++;
  EACH(k, n) //? parallel rewrite=no
    out[k]++;
  enum { LOW = 1, HIGH = 2 } seen = 0;
  for (i = 0; i < n; i++) //? reduction rewrite=no
    seen |= out[i] & HIGH;
  show(seen);
}

// A pointer that the loop leaves behind would lead to a thread's copy.
__attribute__((noinline)) static int first(const int *cells) { return *cells; }
__attribute__((noinline)) static void remember(int **holder, int *address) { *holder = address; }
static void addresses(void) {
  int stored, pointed, passed, lent, dropped, *all[N], *last = NULL;
  for (int i = 0; i < N; i++) //? needs-renaming waw=stored
    stored = in[i], all[i] = &stored;
  show(*all[3]);
  for (int i = 0; i < N; i++) //? needs-renaming waw=pointed
    pointed = in[i], last = &pointed, out[i] += *last;
  *last = 5;
  show(pointed);
  for (int i = 0; i < N; i++) //? needs-renaming waw=passed
    passed = in[i], remember(&all[i], &passed);
  show(*all[3]);
  for (int i = 0; i < N; i++) //? parallel clause=lent:lastprivate
    lent = in[i], out[i] += first(&lent);
  show(first(&lent));
  int held, copied;
  for (int i = 0; i < N; i++) { //? parallel clause=held:lastprivate
    int *own = &held, *other = own;
    held = in[i], out[i] += *other;
  }
  show(first(&held));
  for (int i = 0; i < N; i++) { //? needs-renaming waw=copied
    int *own = &copied, *other = own;
    copied = in[i], all[i] = other;
  }
  show(*all[3]);
  for (int round = 0; round < 2; round++)
    for (int i = 0; i < N; i++) //? parallel clause=dropped:private
      dropped = in[i], all[i] = &dropped, out[i] += *all[i];
  show(0);
}

static void stacks(void) {
  static int small[1 << 18], huge[1 << 22];
  for (int i = 0; i < N; i++) //? parallel clause=small:private rewrite=no
    small[i % 2] = i, out[i] += small[i % 2];
  for (int i = 0; i < N; i++) //? parallel clause=huge:private rewrite=yes
    huge[i % 2] = i, out[i] += huge[i % 2];
  show(0);
}

static void counters(unsigned n, int step) {
  for (unsigned i = N - 1; i < N; i--) //? parallel rewrite=yes
    out[i] += i;
  for (unsigned i = N - 1; 0 < i; i--) //? parallel rewrite=no
    out[i] += i;
  for (unsigned char c = 250; c != 10; c++) //? parallel rewrite=yes
    out[c % 32] += c;
  for (unsigned char c = 0; c < 250; c += 100) //? parallel rewrite=yes
    in[c / 4]++;
  for (unsigned i = 0; i != n; i++) //? parallel rewrite=no
    out[i]++;
  for (int i = 3; i != N; i++) //? parallel rewrite=no
    out[i]++;
  for (int i = N - 1; i >= 0; i -= step) //? parallel rewrite=no
    out[i]++;
  show(0);
}

static void extremes(void) {
  int m = 1;
  for (int i = 0; i < N; i++) //? sequential raw=m
    if ((unsigned)m < (unsigned)(i - 20)) m = i - 20;
  unsigned char low = 200;
  unsigned short high[1] = {0};
  for (int i = 0; i < N; i++) { //? reduction reduction=low:min reduction=high:max rewrite=no
    if ((unsigned char)(in[i] * 50) < low) low = (unsigned char)(in[i] * 50);
    high[0] = (unsigned char)(i * 9) > high[0] ? (unsigned char)(i * 9) : high[0];
  }
  for (int i = 0; i < N; i++) //? reduction reduction=out:min
    out[in[i]] = i < out[in[i]] ? i : out[in[i]];
  signed char small = 0;
  for (int i = 0; i < N; i++) //? sequential raw=small
    if ((unsigned char)(i * 9) > small) small = (unsigned char)(i * 9);
  struct { int hits; } only = {0};
  for (int i = 0; i < N; i++) //? reduction reduction=only.hits:+ rewrite=yes
    only.hits += in[i];
  show(m + low + high[0] + small + only.hits);
}

static void names(void) {
  for (int i = 0; i < N; i++) { //? parallel rewrite=no
    int own[i + 1];
    own[i] = i;
    out[i] = own[i] + ({ int r = i; r * 2; });
  }
  static int outside;
  for (int i = 0; i < N; i++) //? parallel clause=outside:private
    outside = i, out[i] += outside;
  for (int i = 0; i < N; i++) { //? needs-renaming waw=inside
    static int inside;
    inside = i, out[i] += inside;
  }
  int hidden;
  for (int i = 0; i < N; i++) { //? needs-renaming waw=hidden
    hidden = i, out[i] += hidden;
    extern int hidden;
    hidden = i, out[i] += hidden;
  }
  show(0);
}

static void exits(void) {
  int last = 0;
  for (int i = 0; i < N; i++) { //? sequential waw=last
    if (i == 9) break;
    if (in[i] > 3) last = i;
  }
  for (int i = 0; i < N; i++) { //? parallel
    for (int k = 0; k < 4; k++)
      if (in[i] == k) goto next;
    out[i]++;
  next:;
  }
  for (int i = 0; i < N; i++) { //? parallel
    int own = in[i];
    if (own > 5) continue;
    out[i] += own;
  }
  show(last);
}

__attribute__((noinline)) static void take_roots(void) {
  for (int i = 0; i < N; i++) //? unknown obstacle=thread-local
    out[i] += sqrt(in[i] - 1) > 2;
}

static void error_numbers(void) {
  for (int i = 0; i < N; i++) { //? unknown obstacle=thread-local
    out[i] = i > 0 ? errno : 0;
    errno = i;
  }
  for (int i = 0; i < N; i++) //? parallel
    out[i] += sqrt(in[i]);
  errno = 0;
  for (int i = 0; i < N; i++) //? unknown obstacle=thread-local
    out[i] += strtol(i == 60 ? "99999999999999999999" : "1", NULL, 10) > 0;
  for (int i = 0; i < N; i++) //? parallel
    out[i]++;
  show(errno);
  errno = 0;
  take_roots();
  show(errno);
  for (int i = 0; i < N; i++) //? parallel
    out[i] += sqrt(in[i]);
  if (!fopen("", "r")) show(errno);
}

int main(void) {
  for (int i = 0; i < N; i++) in[i] = i * 7 % 13;
  headers(N);
  addresses();
  stacks();
  spellings(N);
  counters(N, 2);
  extremes();
  names();
  exits();
  error_numbers();
}
