// See loops.c for the notes.
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace config {
double total;
}

template <typename T> T sum(const std::vector<T>& values) {
  T result = 0;
  for (std::size_t i = 0; i < values.size(); ++i) //> parallel for reduction(+:result)
    result += values[i];
  return result;
}

class Census {
public:
  void add(const std::vector<int>& ages) {
    for (int age : ages) //> parallel for reduction(+:*years*local)
      years_ += age;
    for (std::size_t i = 0; i < ages.size(); ++i) //> parallel for
      ++byDecade_[ages[i] / 10];
  }
  void print() const { std::printf("%ld %d\n", years_, byDecade_[3]); }

private:
  long years_ = 0;
  std::vector<int> byDecade_ = std::vector<int>(10);
};

static void halve(int*& counts) {
  std::free(counts);
  counts = static_cast<int*>(std::calloc(4, sizeof(int)));
}

static int countAfterShrinking() {
  int* counts = static_cast<int*>(std::calloc(8, sizeof(int)));
  halve(counts);
  for (int i = 0; i < 99; ++i) //> parallel for
    ++counts[i % 4];
  return counts[1];
}

enum Flags { kNoFlag, kOdd };

static void spellings(std::size_t count) {
  static int grid[3][500];
  for (std::size_t i{0}; i < count; ++i) //> parallel for
    grid[0][i] = i;
  for (int row{}; row < 3; ++row) //> parallel for collapse(2)
    for (int column = {1}; column < 500; ++column) grid[row][column] += row;
  for (std::size_t i = count - 1; i; --i) //! does not accept the loop's header
    grid[1][i]++;
  Flags seen = kNoFlag;
  for (std::size_t i(0); i < count; ++i) //> parallel for
    seen = Flags(seen | (grid[0][i] & kOdd));
  std::printf("%d %d\n", grid[2][7] + grid[1][9], seen);
}

int main() {
  spellings(500);
  std::vector<int> ages(300);
  const auto fill = [&](int factor) {
    for (int i = 0; i < 300; ++i) //> parallel for
      ages[i] = i * factor % 97;
  };
  fill(7);
  for (auto it = ages.begin(); it != ages.end(); ++it) //> parallel for reduction(+:config::total)
    config::total += *it;
  for (int& age : ages) { //! no exception may leave
    if (age > 200) throw age;
    ++age;
  }
  Census census;
  census.add(ages);
  census.print();
  std::printf("%d\n", countAfterShrinking());
  std::printf("%d %g %g\n", sum(ages), sum(std::vector<double>(9, 0.5)), config::total);
}
