// Lambdas, references, templates, members, virtual calls and exceptions.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

constexpr int N = 64;
static std::vector<int> out(N + 1);

static void show(int value) {
  unsigned hash = value;
  for (int cell : out) hash = hash * 31 + cell;
  std::printf("%u\n", hash);
}

template <int Shift> void shifted() {
  for (int i = 0; i < N; i++) //? sequential invocations=2
    out[i + Shift] = out[i] + 1;
}

struct Step {
  virtual ~Step() = default;
  virtual int next(int i) { return i; }
};
struct Remembering : Step {
  int next(int i) override { return last = last / 2 + i; }
  int last = 0;
};

struct Grid {
  Grid() {
    for (int i = 0; i < N; i++) //? parallel
      cells[i] = i % 7;
  }
  void sum() {
    for (int cell : cells) //? reduction reduction=total:+
      total += cell;
  }
  void smooth() {
    for (int &cell : cells) { //? needs-renaming
      scratch = cell * 2;
      cell = scratch + 1;
    }
  }
  int cells[N], total = 0, scratch = 0;
};
static Grid grid;

struct Numbered {
  ~Numbered() { destroyed = destroyed * 3 % 101 + 1; }
  static inline int destroyed;
};

static void closures() {
  int t = 0;
  auto read_t = [&] { return t; };
  for (int i = 0; i < N; i++) { //? needs-renaming
    t = i;
    out[i] = read_t();
  }
  int u = 0;
  for (int i = 0; i < N; i++) { //? parallel private=u
    u = i;
    out[i] += [&] { return u; }();
  }
  auto ticket = [n = 0]() mutable { return n = n * 3 % 17 + 1; };
  for (int i = 0; i < N; i++) //? sequential
    out[i] += ticket();
  std::function<int(int)> twice = [](int i) { return 2 * i; };
  for (int i = 0; i < N; i++) //? parallel
    out[i] += twice(i);
  int sum = 0;
  int &alias = sum;
  for (int i = 0; i < N; i++) { //? sequential
    sum += i;
    out[i] += alias;
  }
  int most = 0;
  for (int cell : out) //? reduction reduction=most:max
    most = std::max(most, cell);
  show(most);
}

static void containers() {
  std::vector<bool> bits(N);
  for (int i = 0; i < N; i++) //? sequential|reduction
    bits[i] = i % 3;
  for (int i = 0; i < N; i++) //? sequential
    std::swap(out[i], out[i + 1]);
  for (int i = 0; i < N; i++) { //? parallel
    std::vector<int> own(out.begin() + i, out.begin() + i + 1);
    own.push_back(bits[i]);
    std::sort(own.begin(), own.end());
    out[i] = own.back();
  }
  std::vector<int> reused;
  for (int i = 0; i < N; i++) { //? sequential raw=reused
    reused.clear();
    reused.push_back(i);
    out[i] += reused[0];
  }
  std::vector<int> sized(4);
  for (int i = 0; i < N; i++) { //? needs-renaming
    sized[1] = i;
    out[i] += sized[1];
  }
  std::vector<int> queue{N};
  for (std::size_t i = 0; i < queue.size(); i++) //? sequential
    if (queue[i] > 1) queue.push_back(queue[i] / 2);
  show(queue.size());
}

static void objects() {
  std::unique_ptr<Step> plain = std::make_unique<Step>(), other = std::make_unique<Remembering>();
  for (int i = 0; i < N; i++) //? parallel
    out[i] = plain->next(i) + (dynamic_cast<Remembering *>(other.get()) != nullptr);
  for (int i = 0; i < N; i++) //? sequential raw=last
    out[i] += other->next(i);
  for (int i = 0; i < N; i++) { //? sequential raw=destroyed
    Numbered guard;
  }
  try {
    for (int i = 0; i < N; i++) //? sequential
      out.at(2 * i)++;
  } catch (const std::exception &) {
  }
  grid.smooth();
  grid.sum();
  show(grid.total + Numbered::destroyed);
}

int main() {
  shifted<0>();
  shifted<1>();
  closures();
  containers();
  objects();
}
