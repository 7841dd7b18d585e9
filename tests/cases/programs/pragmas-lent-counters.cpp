// A counter stays one if it is lent to callees that only read it.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <vector>

constexpr int N = 60;
int cells[2 * N], global;
int* kept;

[[gnu::noinline]] static int square(const int& n) { return n * n; }
[[gnu::noinline]] static int passOn(const int* n) { return square(*n) + 1; }
[[gnu::noinline]] static void skipOnce(int* n) {
  if (*n == 0) ++*n;
}
[[gnu::noinline]] static void skipThroughKept() { skipOnce(kept); }
[[gnu::noinline]] static int& same(int& n) { return n; }

static void counters() {
  for (int i = 0; i < N; i++) //? parallel rewrite=no
    cells[i] = square(i) + passOn(&i);
  int i = 0;
  for (i = 0; i < N; i++) //? parallel rewrite=no
    cells[i] += std::memcmp(&i, &cells[N], sizeof i) > 0;
  int odd = 1;
  for (global = 0; global < N; global++) { //? parallel rewrite=no
    cells[odd] += square(global) + square(odd);
    odd += 2;
  }
  std::printf("%d %d %d %d\n", i, global, odd, cells[9]);

  for (int j = 0; j < N; j++) //? sequential
    skipOnce(&j);
  for (int j = 0; j < N; j++) //? sequential
    same(j) += j == 0;
  kept = &i;
  for (i = 0; i < N; i++) { //? sequential
    skipThroughKept();
    cells[i] = square(i);
  }
}

// A capture by reference stores the counter's address, so only the run shows who writes it.
static void captures() {
  const std::vector<int> keys(9, 30);
  for (int i = 0; i < N; i++) //? parallel rewrite=no
    cells[i] = std::count_if(keys.begin(), keys.end(), [&](int key) { return key < i + global; });
  long sum = 0;
  for (int i = 0; i < N; i++) //? reduction reduction=sum:+
    [&] { sum += cells[i]; }();
  for (int i = 0; i < N; i++) //? sequential raw=i
    std::for_each(keys.begin(), keys.end(), [&](int key) { cells[i] = key, i += i == sum % 1; });
  for (int i = 0; i < N; i++) //? sequential raw=i
    [&] {
      if (i == N - 1) i += keys[0];
    }();
  for (int i = 0; i < N; i++) { //? sequential raw=i
    const int seven = 7;
    cells[i] = square(i);
    if (i == 3) std::memcpy(&same(i), &seven, sizeof seven);
  }
  std::printf("%ld %d\n", sum, cells[9]);
}

// A library call goes by the operand that a dependence runs through.
static void names() {
  const std::vector<int> from(N, 1);
  std::vector<int> to(N);
  for (int i = 0; i < N; i++) //? needs-renaming waw=to
    std::partial_sum(from.begin(), from.end() - i, to.begin());
  std::vector<int> weights(N, 1);
  for (int i = 0; i < N; i++) //? sequential raw=weights
    weights[i] = std::inner_product(from.begin(), from.end(), weights.begin(), 0) % 7;
  std::printf("%d %d\n", to[N - 1], weights[N - 1]);

  for (int i = 0; i < N; i++) //? parallel
    cells[i] = std::ferror(stdout) + std::feof(stdin) + fileno(stdout);
  for (int i = 0; i < 3; i++) { //? sequential raw=stdout
    cells[i] = std::ferror(stdout);
    std::putchar('.');
  }
}

int main() {
  counters();
  captures();
  names();
}
