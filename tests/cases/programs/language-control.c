// The ways in which C counts, calls and leaves.
#include <setjmp.h>
#include <stdio.h>
#define N 64
#define EACH(i, n) for (int i = 0; i < (n); i++)
static int out[N + 1], counter, limit;
static jmp_buf escape;

static void show(void) {
  unsigned hash = 0;
  EACH(i, N) hash = hash * 31 + out[i]; //? sequential raw=hash
  printf("%u\n", hash);
}
__attribute__((constructor)) static void before_main(void) {
  EACH(i, N) out[i] = i * 7 % 13; //? parallel iterations=64
}
__attribute__((noinline)) static int at_counter(void) { return out[counter]; }
__attribute__((noinline)) static void skip_one(void) { counter++; }
__attribute__((noinline)) static void shrink(void) { limit = N / 2; }
static void check(int i) {
  if (i == 40) longjmp(escape, 1);
}
static void own_cell(int i) { out[i] += i; }
static void next_cell(int i) { out[i + 1] = out[i] % 5; }

static void counters(void) {
  for (counter = 0; counter < N; counter++) //? parallel
    out[counter] += 1;
  printf("%d\n", counter);
  for (counter = 0; counter < N; counter++) //? sequential
    out[counter] = at_counter() + 1;
  for (counter = 0; counter < N; counter++) //? sequential
    if (out[counter] == 5) skip_one();
  counter = 1;
  for (int i = 0; i < 5; i++) { //? sequential raw=counter
    counter += counter;
    out[i] = counter;
  }
  limit = N;
  for (int i = 0; i < limit; i++) //? sequential
    if (i == 3) shrink();
  int n = N;
  for (int i = 0; i < n; i++) //? sequential
    if (out[i] == 9) n--;
  for (int i = 0; i < N; i++) //? sequential
    if (out[i] == 4) i++;
  for (int i = 1; i < N; i *= 2) //? sequential
    out[i] = n;
  int kept = 0, packed[N];
  for (int i = 0; i < N; i++) //? sequential raw=kept
    if (out[i] > 5) packed[kept++] = i;
  for (int i = 0, j = N - 1; i < kept; i++, j--) //? parallel
    out[j] = packed[i];
  show();
}

static void jumps(void) {
  for (int i = 0; i < N; i++) { //? parallel
    switch (i % 3) {
    case 0: continue;
    case 1: out[i]++; break;
    default: goto done;
    }
    out[i] *= 2;
  done:;
  }
  for (int i = 0; i < N; i++) //? sequential obstacle=early-exit
    if (out[i]++ < 0) goto left;
left:;
  int k = 0;
again:
  out[k + 1] += out[k] % 3;
  if (++k < N) goto again;
  if (!setjmp(escape))
    for (int i = 0; i < N; i++) //? sequential
      check(i), out[i]++;
  for (int i = 0; i < N; i++) //? needs-renaming
    if (!setjmp(escape)) check(i), out[i]++;
  for (int i = 0; i < N; i++) { //? parallel
    jmp_buf own;
    if (!setjmp(own)) longjmp(own, 1);
    out[i]++;
  }
  show();
}

static void pointers(void) {
  void (*const actions[])(int) = {own_cell, next_cell};
  for (int i = 0; i < N; i++) //? parallel
    actions[i > N](i);
  for (int i = 0; i < N; i++) //? sequential raw=out
    actions[i == 20](i);
  show();
}

int main(void) {
  counters();
  jumps();
  pointers();
}
