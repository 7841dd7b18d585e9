// Each shape of nest that the pre-pass proves, beside a near twin that it must not.
#include <math.h>
#include <stdio.h>
#define N 24
static double m[N][N], other[N][N], v[N * N], w[N * N], sum[N];
static int path[N][N], column[N];
static struct { float x; double y; } points[N * N];

static void triangles(void) {
  for (int i = 0; i < N; i++)     //? sequential proved=yes raw=m iterations=24
    for (int j = 0; j < i; j++) { //? sequential proved=yes iterations=276
      for (int k = 0; k < j; k++) //? reduction proved=yes iterations=2024 invocations=276
        m[i][j] -= m[i][k] * m[j][k] / 64;
      m[i][j] /= m[j][j] + 9;
    }
  for (int i = 0; i < N; i++)           //? parallel proved=no
    for (int j = 0; j < i * i / N; j++) //? parallel proved=yes
      other[i][j] = m[i][j];
}

static void directions(int step) {
  for (int i = N * N - 4; i >= 0; i -= 3) //? sequential proved=yes raw=v distance=1 iterations=191
    v[i] = v[i + 3] + 1;
  for (int i = 0; i < N * N - 1; i += step) //? parallel proved=yes iterations=288
    v[i] = v[i + 1] + 1;
  for (int i = 1; i < N * N; i *= step) //? sequential proved=no
    w[i] = 1;
  int i = 0;
  do //? sequential proved=yes raw=w distance=5 iterations=100 frequency=0.95
    w[i + 5] = w[i] * 0.5 + 1;
  while (++i < 100);
  for (double *p = v; p != v + N * N; p += 2) //? parallel proved=yes iterations=288
    *p += 1;
  for (double *p = v; p < v + N * N; p += 1 + (*p > 3)) //? sequential proved=no
    *p += 1;
}

static void time_steps(int n, double now[n][n], double *next) {
  for (int t = 0; t < 10; t++) {    //? sequential proved=yes raw=now distance=1 frequency=0.9
    for (int i = 1; i < n - 1; i++) //? parallel proved=yes iterations=220
      for (int j = 0; j < n; j++)   //? parallel proved=yes iterations=5280
        next[i * n + j] = (now[i - 1][j] + now[i + 1][j]) / 2;
    for (int i = 1; i < n - 1; i++) //? parallel proved=yes
      for (int j = 0; j < n; j++) now[i][j] = next[i * n + j];
  }
  for (int i = 0; i < n; i++)   //? needs-renaming proved=no waw=next
    for (int j = 1; j < n; j++) //? needs-renaming proved=yes
      next[i * j] = i;
}

static double square(double x) { return x * x; }
__attribute__((noinline)) static double look_up(int i) { return v[i]; }

static void calls(void) {
  double total = 0;
  for (int i = 0; i < N * N; i++) //? reduction proved=yes reduction=total:+
    total += sqrt(square(v[i]) + 1);
  for (int i = 1; i < N * N; i++) //? sequential proved=no distance=1
    v[i] = look_up(i - 1) / 2;
  printf("%.3f\n", total);
}

static void branches(void) {
  for (int k = 0; k < N; k++)     //? sequential proved=yes
    for (int i = 0; i < N; i++)   //? sequential proved=yes
      for (int j = 0; j < N; j++) //? sequential proved=yes iterations=13824
        path[i][j] = path[i][j] < path[i][k] + path[k][j] ? path[i][j]
                                                          : path[i][k] + path[k][j];
  for (int i = 0; i < N; i++)     //? sequential proved=yes raw=m distance=1
    for (int j = 0; j < N; j++) { //? parallel proved=yes
      if (i > 0 && j != i) m[i][j] = m[i - 1][j] / 2;
    }
  for (int i = 1; i < N; i++) { //? sequential proved=no raw=column
    if (column[i] % 4 != 0) column[i] = column[i - 1] / 2;
  }
  double least = 1e9;
  for (int i = 0; i < N * N; i++) { //? reduction proved=yes reduction=least:min
    if (v[i] < least) least = v[i];
  }
  for (int i = 0; i < N * N; i++) //? parallel proved=no
    w[i] = v[i] > 1 ? points[i].y : 0;
  printf("%g\n", least);
}

static void storage(void) {
  for (int i = 0; i < N; i++) { //? parallel proved=yes clause=sum:private
    for (int j = 0; j < N; j++) sum[j] = m[j][i];
    for (int j = 0; j < N; j++) other[i][j] = sum[N - 1 - j];
  }
  for (int t = 0; t < 2; t++)         //? sequential proved=yes
    for (int i = 1; i < N * N; i++) { //? parallel proved=yes
      points[i].x = points[i].x / 2 + points[i - 1].y;
    }
  for (int i = 0; i < N; i++) //? needs-renaming proved=no waw=w
    w[column[i] % 4 + 8] = i;
}

static void scalars(void) {
  double carried = 0, seen = 0;
  for (int i = 0; i < N; i++) { //? sequential proved=yes raw=carried distance=1
    for (int j = 0; j < N; j++) { //? parallel proved=yes clause=seen:lastprivate
      if (j == 3 || j == N - 1) seen = m[i][j];
      other[i][j] = carried;
    }
    carried = carried / 2 + seen;
  }
  printf("%.3f\n", carried);
}

// Only the subscripts' targets write events here.
static void gathers(void) {
  for (int t = 0; t < 3; t++) { //? sequential raw=v distance=1
    for (int i = 0; i < N; i++) //? parallel proved=no iterations=72
      sum[i] = v[column[i] % 24 + 100];
    v[100 + column[N / 2] % 24] = sum[t] + 1;
  }
  for (int i = 0; i < N; i++) //? sequential proved=no raw=sum
    sum[i] = sum[column[i] % 24] / 2;
}

int main(void) {
  for (int i = 0; i < N; i++) {
    column[i] = i * 7 % N;
    for (int j = 0; j < N; j++) m[i][j] = path[i][j] = (i * 5 + j * 3) % 11, points[i * N + j].y = j;
  }
  triangles();
  directions(2);
  time_steps(N, m, w);
  calls();
  branches();
  storage();
  scalars();
  gathers();
  printf("%.3f %.3f %g %g %d %g\n", m[9][4], other[7][1], v[77], w[2], path[3][8], points[9].x);
  return 0;
}
