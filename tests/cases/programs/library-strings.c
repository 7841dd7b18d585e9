// What the C library reads and writes for its caller. Most sequential loops have a parallel twin.
#define _GNU_SOURCE
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>
#define N 40
static char rows[N + 1][32], text[1000];
static wchar_t wide[N + 1][8];
static int out[N + 1], sorted[N][4];

static void format(char *to, const char *how, ...) {
  va_list list;
  va_start(list, how);
  vsnprintf(to, 32, how, list);
  va_end(list);
}
static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static unsigned comparisons;
static int counting(const void *a, const void *b) {
  comparisons = comparisons * 3 + 1;
  return ascending(a, b);
}
static void show(void) {
  for (int i = 0; i <= N; i++) //? sequential obstacle=hidden-state
    printf("%d %s ", out[i], rows[i]);
}

static void formats(void) {
  for (int i = 0; i <= N; i++) //? parallel
    sprintf(rows[i], "%d,%d", i, i * i);
  for (int i = 0; i < N; i++) //? sequential raw=rows
    snprintf(rows[i + 1], 32, "%*d%.9s", 2, i, rows[i]);
  for (int i = 0; i < N; i++) //? parallel
    format(rows[i], "%g %Lg %s %d", 1.5, 2.0L, "x", i);
  for (int i = 0; i < N; i++) //? sequential
    format(rows[i + 1], "%g %Lg %.*s", 1.5, 2.0L, 9, rows[i]);
  for (int i = 0; i < N; i++) //? unknown
    format(rows[i], "%1$d,%1$d", i);

  int value = 0;
  for (int i = 0; i < N; i++) { //? parallel private=value
    sscanf(rows[i], "%d", &value);
    out[i] = value;
  }
  for (int i = 0; i < N; i++) { //? sequential raw=value
    sscanf(i % 2 ? "none" : rows[i], "%d", &value);
    out[i] = value;
  }
  for (int i = 0; i < N; i++) { //? parallel
    char *own;
    if (asprintf(&own, "%d", i * 7) > 0) out[i] = atoi(own), free(own);
  }
  show();
}

static void strings(void) {
  for (int i = 0; i < N; i++) //? sequential raw=text
    strcat(text, "12 ");
  char *cursor = text;
  for (int i = 0; i < N; i++) //? sequential raw=cursor
    out[i] = (int)strtol(cursor, &cursor, 10);
  for (int i = 0; i < N; i++) { //? parallel
    errno = 0;
    out[i] = (int)strtol(rows[i], NULL, 10) + errno;
  }
  for (int i = 0; i < N; i++) { //? parallel
    char *rest = NULL;
    strtok_r(rows[i], ",", &rest);
    out[i] = atoi(strtok_r(NULL, ",", &rest));
  }
  char *rest = NULL;
  for (int i = 0; i < N; i++) //? sequential raw=rest
    out[i] = atoi(strtok_r(i ? NULL : text, " ", &rest));
  for (int i = 0; i < N; i++) //? parallel
    *(char *)memchr(text + 3 * i, '2', sizeof text - 3 * i) = '3';
  for (int i = 0; i < N; i++) //? sequential
    rows[i + 1][1] = strspn(rows[i], "0123456789") > 1 ? 'x' : '7';
  for (int i = 0; i <= N; i++) //? parallel
    wcscpy(wide[i], L"abc");
  for (int i = 0; i < N; i++) //? sequential raw=wide
    wide[i + 1][wcslen(wide[i]) % 3 + 1] = 0;
  show();
}

static void hidden_state(void) {
  for (int i = 0; i < N; i++) //? sequential obstacle=hidden-state
    out[i] = rand() % 100;
  for (int i = 0; i < N; i++) { //? parallel
    unsigned seed = i;
    out[i] = rand_r(&seed) % 100;
  }
  unsigned seed = 1;
  for (int i = 0; i < N; i++) //? sequential raw=seed
    out[i] = rand_r(&seed) % 100;
  for (int i = 0; i < N; i++) { //? parallel
    struct tm day;
    strftime(rows[i], 32, "%F", gmtime_r(&(time_t){i * 86400L}, &day));
  }
  for (int i = 0; i < N; i++) //? sequential obstacle=hidden-state
    out[i] = gmtime(&(time_t){i * 86400L})->tm_mday;
  for (int i = 0; i < N; i++) //? needs-renaming
    out[i] = (int)lgamma(-0.5 - i) * signgam;
  show();
}

static void callbacks(void) {
  for (int i = 0; i < N; i++) { //? parallel
    memcpy(sorted[i], (int[]){i, 7, 30, 2}, sizeof sorted[i]);
    qsort(sorted[i], 4, sizeof(int), ascending);
  }
  for (int i = 0; i < N; i++) //? sequential raw=comparisons
    qsort(sorted[i], 4, sizeof(int), counting);
  for (int i = 0; i < N; i++) //? parallel
    out[i] = bsearch(&(int){i}, sorted[9], 4, sizeof(int), ascending) != NULL;
  show();
}

int main(void) {
  formats();
  strings();
  hidden_state();
  callbacks();
}
