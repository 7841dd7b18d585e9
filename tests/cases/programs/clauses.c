// Variables that a clause makes right, and near twins where none does.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define N 64
static int in[N], out[N], named_by_callee[4];

static void show(int value) {
  unsigned hash = value;
  for (int i = 0; i < N; i++) hash = hash * 31 + out[i];
  printf("%u\n", hash);
}
__attribute__((noinline)) static void fill(int *to, int seed) {
  for (int k = 0; k < 4; k++) to[k] = seed + k;
}
static void fill_by_cursor(int *to, int seed) {
  for (int k = 0; k < 4; k++) *to++ = seed - k;
}
__attribute__((noinline)) static int peek(void) { return named_by_callee[2]; }

static void scalars(void) {
  int t = 0;
  for (int i = 0; i < N; i++) { //? parallel clause=t:lastprivate
    t = in[i] * 2;
    out[i] = t;
  }
  show(t);
  for (int i = 0; i < N; i++) { //? sequential raw=t
    if (in[i] > 5) t = i;
    out[i] = t;
  }
  int found = -1;
  for (int i = 0; i < N; i++) //? needs-renaming waw=found
    if (in[i] == 3) found = i;
  show(found);
  int u;
  for (int i = 0; i < N; i++) //? parallel clause=u:private
    if (in[i] > 5) u = i, out[i] = u * u;
  int j;
  for (int i = 0; i < N; i++) //? parallel clause=j:lastprivate
    for (j = 0; j < i % 5; j++) out[i] += j;
  show(j);
}

static void scratch(void) {
  int work[4];
  for (int i = 0; i < N; i++) { //? parallel clause=work:private
    fill(work, i);
    out[i] = work[i % 4];
  }
  int lent[4];
  fill_by_cursor(lent, 0);
  for (int i = 0; i < N; i++) { //? parallel clause=lent:private
    fill_by_cursor(lent, i);
    out[i] += lent[i % 4];
  }
  int half[8] = {[7] = 5};
  for (int i = 0; i < N; i++) { //? parallel clause=half:firstprivate
    fill(half, i);
    out[i] += half[1] + half[7];
  }
  int aliased[4], *alias = aliased;
  for (int i = 0; i < N; i++) { //? needs-renaming
    fill(aliased, i);
    out[i] += alias[1];
  }
  for (int i = 0; i < N; i++) { //? needs-renaming
    fill(named_by_callee, i);
    out[i] += peek();
  }
  int constants[4] = {1, 2, 3, 4};
  for (int i = 0; i < N; i++) //? needs-renaming waw=out
    memcpy(&out[i % 2], constants, 3);
  int *heap = malloc(4 * sizeof *heap);
  for (int i = 0; i < N; i++) { //? needs-renaming
    fill(heap, i);
    out[i] += heap[3];
  }
  free(heap);
  char name[32];
  for (int i = 0; i < N; i++) { //? needs-renaming waw=name
    sprintf(name, "%d", 1000000 >> i % 16);
    out[i] += strlen(name);
  }
  show(name[5]);
  char line[16] = "1 x", *end;
  strtol(line, &end, 10);
  for (int i = 0; i < N; i++) { //? needs-renaming
    line[1] = (char)i;
    out[i] += *end;
  }
  show(0);
}

static void reductions(void) {
  int sum = 0, most = 0, any = 0, bins[13] = {0};
  for (int i = 0; i < N; i++) { //? reduction reduction=sum:+ reduction=most:max reduction=bins:+
    sum -= in[i];
    if (in[i] > most) most = in[i];
    any = any || in[i] == 7;
    bins[in[i]]++;
  }
  show(sum + most + any + bins[3]);
  for (int i = 0; i < N; i++) //? sequential raw=sum
    out[i] = sum += in[i];
  for (int i = 0; i < N; i++) //? sequential raw=sum
    sum = in[i] - sum;
  for (int i = 0; i < N; i++) //? sequential raw=sum
    if (i % 2) sum += in[i];
    else sum ^= in[i];
  for (int i = 0; i < N; i++) //? sequential raw=sum
    sum += 0.5 * (in[i] - 9);
  sum %= 10;
  for (int i = 0; i < N; i++) //? sequential raw=sum
    if (sum < 50) sum += in[i];
  int where = 0;
  for (int i = 0; i < N; i++) //? sequential raw=most
    if (in[i] * i > most) most = in[i] * i, where = i;
  for (int i = 0; i < N; i++) //? sequential raw=bins
    out[i] = bins[in[i]]++;
  for (int i = 0; i < N; i++) //? sequential raw=bins
    bins[in[i]] += bins[0] % 3;
  unsigned char small = 0;
  for (int i = 0; i < N; i++) //? sequential raw=small
    if (in[i] * i > small) small = in[i] * i;
  _Bool flag = 0;
  for (int i = 0; i < N; i++) //? sequential raw=flag
    flag += in[i] % 3 - 1;
  for (int i = 0; i < N; i++) //? sequential raw=any
    any = any || ++out[i] > 9;
  show(sum + most + where + bins[5] + small + flag + any);
}

int main(void) {
  for (int i = 0; i < N; i++) in[i] = i * 7 % 13;
  scalars();
  scratch();
  reductions();
}
