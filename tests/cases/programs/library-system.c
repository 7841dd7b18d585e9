// Descriptors, mappings and allocators, with the fortified forms that a source can ask for itself.
#undef _FORTIFY_SOURCE
#define _FORTIFY_SOURCE 2
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { N = 32 };
static char rows[N + 1][16], text[4 * N];
static long out[N];

static void fortified(int width) {
  for (int i = 0; i < N; i++) //? parallel
    snprintf(rows[i], sizeof rows[i], "%d", i);
  for (int i = 0; i < N; i++) { //? parallel
    char copy[16];
    strcpy(copy, rows[i]);
    out[i] = copy[0];
  }
  for (int i = 0; i < N; i++) //? sequential raw=text
    strcat(text, rows[i]);
  for (int i = 0; i < N; i++) //? sequential raw=rows distance=1
    memcpy(rows[i + 1], rows[i], width);
  for (int i = 0; i < N; i++) //? sequential obstacle=hidden-state
    printf("%ld", out[i]);
}

static void descriptors(void) {
  const int zeros = open("/dev/zero", O_RDONLY), sink = open("/dev/null", O_WRONLY);
  for (int i = 0; i < N; i++) //? sequential obstacle=hidden-state
    out[i] = read(zeros, rows[i], 4);
  long last;
  for (int i = 0; i < N; i++) //? parallel clause=last:lastprivate
    last = i;
  out[0] = write(sink, &last, sizeof last);
}

static void blocks(void) {
  long *mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < N; i++) //? parallel
    mapped[i] = i;
  for (int i = 1; i < N; i++) //? sequential raw=mapped
    mapped[i] += mapped[i - 1];
  printf(" %ld", mapped[N - 1]);
  munmap(mapped, 4096);
  for (int i = 0; i < N; i++) { //? parallel
    void *block;
    if (posix_memalign(&block, 64, 64) != 0) abort();
    long *own = block;
    own[0] = i;
    own = realloc(own, 128);
    out[i] = own[0];
    free(own);
  }
  long *grown = NULL;
  for (int i = 0; i < N; i++) { //? sequential raw=grown
    grown = realloc(grown, (i + 1) * sizeof *grown);
    grown[i] = out[i];
  }
  printf(" %ld\n", grown[N - 1]);
  free(grown);
}

static double halve(double x) { return out[0] += x / 2; }

static void through_pointers(double (*standard)(double), double (*own)(double)) {
  for (int i = 0; i < N; i++) //? parallel
    out[i] = 100 * standard(i);
  for (int i = 1; i < N; i++) //? sequential raw=out
    out[i] += own(i);
  printf("%ld\n", out[N - 1]);
}

int main(int argc, char **argv) {
  fortified(argc + 7);
  descriptors();
  blocks();
  through_pointers(sin, halve);
}
