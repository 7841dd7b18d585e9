// The ways in which C names and copies storage.
#include <alloca.h>
#include <emmintrin.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#define N 64
struct big {
  long word[6];
};
struct pair {
  int x, y;
};
static struct big bigs[N + 1];
static struct pair pairs[N + 1];
static int out[N + 4];

static void show(void) {
  unsigned hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + out[i] + bigs[i].word[5] + pairs[i].y;
  printf("%u\n", hash);
}
__attribute__((noinline)) static struct big bumped(struct big copy) {
  copy.word[5]++;
  return copy;
}
static struct pair swapped(struct pair p) { return (struct pair){p.y + 1, p.x}; }
static int total(int count, ...) {
  va_list list;
  va_start(list, count);
  int sum = 0;
  while (count--) sum += *va_arg(list, int*);
  va_end(list);
  return sum;
}
static long last_word(int unused, ...) {
  va_list list;
  va_start(list, unused);
  struct big copy = va_arg(list, struct big);
  va_end(list);
  return copy.word[5];
}

static void copies(void) {
  for (int i = 0; i < N; i++) //? parallel
    bigs[i] = bumped(bigs[i]);
  for (int i = 0; i < N; i++) //? sequential raw=bigs
    bigs[i + 1] = bumped(bigs[i]);
  for (int i = 0; i < N; i++) //? needs-renaming war=bigs
    bigs[i] = bigs[i + 1];
  struct pair state = {1, 2};
  for (int i = 0; i < N; i++) //? sequential raw=state
    pairs[i] = state = swapped(state);
  show();
  for (int i = 0; i < N; i++) //? parallel
    out[i] = total(2, &pairs[i].x, &pairs[0].y) + last_word(0, bigs[i]);
  for (int i = 0; i < N; i++) //? sequential
    out[i + 1] = total(7, out, out, out, out, out, out, &out[i]);
  for (int i = 0; i < N; i++) //? sequential
    bigs[i + 1].word[5] = last_word(0, bigs[i]) + 1;
  show();
}

static void parts_of_words(void) {
  struct {
    unsigned char low : 4, high : 4;
  } nibbles[N] = {0};
  for (int i = 0; i < N; i++) //? parallel
    nibbles[i].low = i, nibbles[i].high = i / 16;
  for (int i = 0; i < N; i++) { //? sequential
    if (i % 2)
      nibbles[i / 2].high = i;
    else
      nibbles[i / 2].low = i;
  }
  union {
    float real;
    unsigned bits;
  } pun;
  for (int i = 0; i < N; i++) { //? parallel private=pun
    pun.real = i;
    out[i] = (pun.bits >> 20) + nibbles[i].high;
  }
  for (int i = 0; i < N; i += 4) //? parallel
    _mm_storeu_si128((__m128i*)&out[i], _mm_slli_epi32(_mm_loadu_si128((__m128i*)&out[i]), 1));
  for (int i = 0; i < N; i += 4) //? sequential raw=out
    _mm_storeu_si128((__m128i*)&out[i + 1], _mm_loadu_si128((__m128i*)&out[i]));
  show();
}

static void stack(int size) {
  for (int i = 0; i < N; i++) { //? parallel
    int own[size + i % 3];
    int* more = alloca(8);
    own[1] = more[1] = i;
    out[i] = total(2, &own[1], &own[1]) + more[1];
  }
  int shared[size];
  shared[1] = 0;
  for (int i = 0; i < N; i++) //? sequential raw=shared
    out[i] += shared[1] = shared[1] / 2 + i;
  for (int i = 0; i < N; i++) { //? sequential raw=before
    static int before;
    out[i] += before;
    before = i;
  }
  show();
}

static void special(void) {
  atomic_int ticket = 0;
  for (int i = 0; i < N; i++) //? sequential raw=ticket
    out[i] = atomic_fetch_add(&ticket, 1);
  volatile int port = 0;
  for (int i = 0; i < N; i++) //? sequential raw=port
    port = port / 2 + i;
  static _Thread_local int scale;
  scale = port;
  for (int i = 0; i < N; i++) //? unknown obstacle=thread-local
    out[i] *= scale;
  for (int i = 0; i < N; i++) //? unknown
    __asm__ volatile("addl %1, %0" : "+m"(out[i + 1]) : "r"(out[i]));
  show();
}

int main(void) {
  copies();
  parts_of_words();
  stack(5);
  special();
}
