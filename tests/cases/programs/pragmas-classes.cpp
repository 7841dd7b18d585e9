// What a clause can name, construct and reduce in C++.
#include <complex>
#include <cstdio>

constexpr int N = 64;
static int out[N], made;

namespace ns {
int sum;
struct Totals {
  static inline int most;
};
} // namespace ns

struct Counted {
  Counted() { made++; }
  int x;
};
struct Box {
  explicit Box(int k) : x(k) {}
  int x, y = 0;
};
struct Owner {
  ~Owner() { made++; }
  int x, y;
};

static void show(int value) {
  unsigned hash = value;
  for (int cell : out) hash = hash * 31 + cell;
  std::printf("%u\n", hash);
}

static void copies() {
  Counted counted;
  Box box(3);
  for (int i = 0; i < N; i++) { //? parallel clause=counted:firstprivate clause=box:firstprivate
    counted.x = box.x = i;
    out[i] = counted.x + box.x;
  }
  Owner owner;
  for (int i = 0; i < N; i++) { //? needs-renaming
    owner.x = i;
    out[i] += owner.x;
  }
  show(made);
}

static void reductions() {
  for (int i = 0; i < N; i++) { //? reduction reduction=ns::sum:+ reduction=ns::Totals::most:max
    ns::sum += i;
    if (i % 9 > ns::Totals::most) ns::Totals::most = i % 9;
  }
  std::complex<double> z;
  for (int i = 0; i < N; i++) //? reduction reduction=z:+
    z += std::complex<double>(i, 1);
  int captured = 0;
  [&] {
    for (int i = 0; i < N; i++) //? reduction reduction=captured:+
      captured += i;
  }();
  show(ns::sum + ns::Totals::most + z.real() + captured);
}

int level;
struct Base {
  int level = 1;
};
struct Hiding : Base {
  void fill() {
    for (int i = 0; i < N; i++) //? needs-renaming
      ::level = i, out[i] = ::level + level;
  }
};

int main() {
  Hiding().fill();
  copies();
  reductions();
}
