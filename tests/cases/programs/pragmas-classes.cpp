// What a clause can name, construct and reduce in C++.
#include <complex>
#include <cstdio>
#include <vector>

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
  struct {
    int& tied;
    int x;
  } bound{made, 0};
  for (int i = 0; i < N; i++) //? parallel clause=bound:firstprivate
    bound.x = i, out[i] += bound.x;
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

enum Flags { kNoFlag, kOdd, kLarge, kBoth };
static Flags everSeen;
static void enumerations() {
  Flags seen = kNoFlag;
  for (int i = 0; i < N; i++) //? reduction rewrite=yes
    seen = Flags(seen | (out[i] & kOdd));
  for (int i = 0; i < N; i++) //? reduction rewrite=yes
    everSeen = Flags(everSeen | (out[i] & kLarge));
  Flags next = kNoFlag;
  for (int i = 0; i < 3; i++) //? parallel rewrite=yes
    out[i] = next, next = Flags(next + 1);
  union {
    int nameless;
    float other;
  };
  for (int i = 0; i < N; i++) //? needs-renaming
    nameless = i, out[i] += nameless;
  show(seen + everSeen);
}

struct Upto {
  struct Cursor {
    int at;
    int operator*() const { return at; }
    void operator++() { ++at; }
    bool operator!=(Cursor end) const { return at != end.at; }
  };
  Cursor begin() const { return {0}; }
  Cursor end() const { return {N}; }
};
static void headers() {
  std::vector<int> cells(N);
  for (int i : Upto()) //? parallel rewrite=yes
    out[i]++;
  for (int& cell : cells) //? parallel rewrite=no
    cell++;
  for (auto it = cells.begin(); it != cells.end(); ++it) //? parallel rewrite=no
    ++*it;
  for (auto it = cells.begin(); it != cells.end(); std::advance(it, 1)) //? parallel rewrite=yes
    ++*it;
  for (std::vector<int>::size_type i = 0; i < cells.size(); ++i) //? parallel rewrite=no
    cells[i]++;
  for (ns::sum = 0; ns::sum < N; ns::sum++) //? parallel rewrite=no
    out[ns::sum]++;
  for (int i{0}; i < N; i++) //? parallel rewrite=yes
    out[i]++;
  for (int i(0); i < N; i++) //? parallel rewrite=yes
    out[i]++;
  show(cells[3]);
}

template <int Step, typename Cells> static void spread(Cells& cells) {
  for (int& cell : cells) //? parallel rewrite=no
    cell++;
  int at = 0;
  for (int i = 0; i < 9; i++) //? parallel rewrite=yes
    cells[at] += i, at += Step;
}
static void instances() {
  std::vector<int> cells(N);
  spread<2>(cells);
  spread<3>(out);
  show(cells[4]);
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
  enumerations();
  headers();
  instances();
}
