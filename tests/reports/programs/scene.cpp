// Has a parallel loop, a speculation candidate, recursive tasks and a pipeline.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>
namespace scene {
struct Vec { double x, y, z; };
template <typename T> struct Grid {
  int w, h; std::vector<T> cells;
  Grid(int w, int h) : w(w), h(h), cells(w * h) {}
  T& at(int x, int y) { return cells[y * w + x]; }
  void blur(Grid& out) {
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++)
        out.at(x, y) = (at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1)) / 4;
  }
};
double shade(const std::vector<Vec>& balls, double x, double y) {
  double best = 1e9;
  for (const Vec& b : balls)
    best = std::min(best, std::sqrt((b.x - x) * (b.x - x) + (b.y - y) * (b.y - y)) - b.z);
  return best;
}
void sort(double* v, double* tmp, int n) {
  if (n < 2) return;
  int half = n / 2;
  sort(v, tmp, half);
  sort(v + half, tmp + half, n - half);
  for (int k = 0, i = 0, j = half; k < n; k++)
    tmp[k] = j == n || (i < half && v[i] <= v[j]) ? v[i++] : v[j++];
  std::copy(tmp, tmp + n, v);
}
unsigned mix(unsigned h) {
  for (int r = 0; r < 150; r++) h = h * 2654435761u + (h >> 13);
  return h;
}
}
int main(int argc, char**) {
  using namespace scene;
  std::vector<Vec> balls;
  for (int i = 0; i < 20; i++) balls.push_back({double(rand() % 200), double(rand() % 200), 4.0 + i});
  Grid<double> image(200, 200), soft(200, 200);
  for (int y = 0; y < image.h; y++)
    for (int x = 0; x < image.w; x++) image.at(x, y) = shade(balls, x, y);
  image.blur(soft);
  std::vector<unsigned> table(argc > 1 ? 512 : 4096);
  for (unsigned i = 0; i < 8000; i++) {
    unsigned slot = mix(i) >> 8 & (table.size() - 1);
    unsigned old = table[slot];
    table[slot] = mix(old + i);
  }
  std::vector<double> tmp(soft.cells.size());
  sort(soft.cells.data(), tmp.data(), tmp.size());
  unsigned seed = 1;
  for (int i = 0; i < 3000; i++) {
    seed = mix(seed);
    unsigned a = mix(mix(mix(seed + table[i % 512])));
    std::printf("%u\n", a);
  }
  std::printf("%g\n", soft.cells[777]);
}
