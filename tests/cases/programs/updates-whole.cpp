// Structs and complex numbers that are summed as a whole.
#include <complex>
#include <cstdio>
#include <cstring>

constexpr int N = 100;

struct Pair {
  double real, imag;
};
struct Totals {
  long count;
  Pair centre;
  double moments[2];
};
struct Halves {
  unsigned low, high;
};
struct Offset {
  double x, y;
  Offset(double x = 1, double y = 1) : x(x), y(y) {}
};

static Pair add(Pair a, Pair b) { return {a.real + b.real, a.imag + b.imag}; }
static Pair operator+(const Pair& a, const Pair& b) { return {a.real + b.real, a.imag + b.imag}; }

Pair pairs[N], prefix[N];

static void sums() {
  Pair sum{1, 2};
  for (int i = 0; i < N; i++) //? reduction reduction=sum:+
    sum = Pair{sum.real + pairs[i].real, sum.imag - pairs[i].imag};
  for (int i = 0; i < N; i++) //? reduction reduction=sum:+
    sum = add(sum, pairs[i]);
  for (int i = 0; i < N; i++) //? reduction reduction=sum:+
    if (i % 3 == 0) sum = pairs[i] + sum;

  Totals all{};
  for (int i = 0; i < N; i++) //? reduction reduction=all:+
    all = {all.count + 1, all.centre + pairs[i], {all.moments[0] + i, all.moments[1] + i * i}};

  std::complex<double> z(3, 4);
  for (int i = 0; i < N; i++) //? reduction reduction=z:+
    z = z + std::complex<double>(i, 1);
  std::complex<float> row;
  for (int i = 0; i < N; i++) { //? parallel private=row
    row = 0;
    for (int j = 0; j < N; j++) //? reduction reduction=row:+
      row -= std::complex<float>(i, j);
    prefix[i] = {row.real(), row.imag()};
  }
  std::printf("%g %g %ld %g %g %g\n", sum.real, sum.imag, all.count, all.centre.imag,
              all.moments[1], z.real() + prefix[7].imag);
}

static void recurrences() {
  Pair sum{1, 2};
  for (int i = 0; i < N; i++) { //? sequential
    sum = sum + pairs[i];
    prefix[i] = sum;
  }
  for (int i = 0; i < N; i++) //? sequential
    sum = Pair{sum.imag + i, sum.real + 1};
  for (int i = 0; i < N; i++) //? sequential
    sum = Pair{sum.real + i, sum.imag * 0.5};
  for (int i = 0; i < N; i++) //? sequential
    sum = Pair{sum.real + i, 1.0 * i};
  Pair* volatile alias = &sum;
  for (int i = 0; i < N; i++) { //? sequential
    sum = sum + pairs[i];
    alias->real += 1;
  }

  std::complex<double> z(1, 1);
  for (int i = 0; i < N; i++) //? sequential raw=z
    z *= std::complex<double>(0, 1);
  Offset offset;              // Its `{0}` is no zero.
  for (int i = 0; i < N; i++) //? sequential
    offset = Offset(offset.x + i, offset.y + 1);
  Halves halves{};              // A carry passes from one member to the other.
  for (int i = 0; i < N; i++) { //? sequential
    unsigned long both = 0;
    std::memcpy(&both, &halves, sizeof both);
    both += 1UL << 31;
    std::memcpy(&halves, &both, sizeof both);
  }
  std::printf("%g %g %g %g %u\n", sum.real, prefix[9].imag, z.real(), offset.y, halves.high);
}

int main() {
  for (int i = 0; i < N; i++) pairs[i] = {1.0 * i, 2.0 * i};
  sums();
  recurrences();
}
