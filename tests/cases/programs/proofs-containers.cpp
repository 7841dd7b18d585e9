// Containers are proved once their subscripts and iterators are inlined.
#include <algorithm>
#include <array>
#include <cstdio>
#include <list>
#include <vector>

constexpr std::size_t N = 20;

class Matrix {
public:
  double& operator()(std::size_t row, std::size_t column) { return cells_[row * order_ + column]; }
  std::size_t order() const { return order_; }

private:
  std::size_t order_ = N;
  std::vector<double> cells_ = std::vector<double>(N * N, 1);
};

static void multiply(Matrix& c, Matrix& a, Matrix& b) {
  for (std::size_t i = 0; i < c.order(); ++i)     //? parallel proved=yes
    for (std::size_t k = 0; k < c.order(); ++k)   //? reduction proved=yes
      for (std::size_t j = 0; j < c.order(); ++j) //? parallel proved=yes iterations=8000
        c(i, j) += a(i, k) * b(k, j);
}

int main() {
  Matrix a, b, c;
  multiply(c, a, b);

  std::vector<int> numbers(100);
  for (std::size_t i = 1; i < numbers.size(); ++i) //? sequential proved=yes distance=1
    numbers[i] = numbers[i - 1] + 2;
  int largest = 0;
  for (int number : numbers) //? reduction proved=yes iterations=100
    largest = std::max(largest, number);
  for (std::size_t i = 0; i < 50; ++i) //? sequential proved=no
    numbers.push_back(numbers[i]);

  std::array<float, N> fixed{};
  for (float& each : fixed) //? parallel proved=yes iterations=20
    each += 2;
  std::list<int> linked(N, 1);
  for (int& each : linked) //? sequential proved=no
    each += 2;

  // A store of bytes may change any vector's pointer, for all that the compiler knows.
  std::vector<char> text(64, 'a');
  for (std::size_t i = 0; i < text.size(); ++i) //? parallel proved=yes
    text[i] += i % 3;

  std::vector<std::vector<int>> rows(N, numbers);
  for (std::size_t i = 0; i < N; ++i)   //? parallel proved=no
    for (std::size_t j = 0; j < N; ++j) //? parallel proved=yes
      rows[i][j] *= 2;

  std::printf("%g %d %g %d %c %d\n", c(3, 4), largest, fixed[2], linked.back(), text[5], rows[2][3]);
}
