// Containers: counts the words of a file in a hash map, and sorts them.
#include <algorithm>
#include <cctype>
#include <cstdio>
#include <string>
#include <unordered_map>
#include <vector>

int main(int argc, char** argv) {
  std::FILE* file = argc > 1 ? std::fopen(argv[1], "rb") : stdin;
  std::string text(1 << 24, ' ');
  text.resize(std::fread(text.data(), 1, text.size(), file));

  std::unordered_map<std::string, int> counts;
  std::string previous, word;
  for (char letter : text) {
    if (std::isalpha(static_cast<unsigned char>(letter))) {
      word += letter;
    } else if (!word.empty()) {
      ++counts[previous + ' ' + word];
      previous.swap(word);
      word.clear();
    }
  }
  std::vector<std::pair<int, std::string>> ranked;
  for (const auto& [pair, count] : counts) ranked.emplace_back(-count, pair);
  std::sort(ranked.begin(), ranked.end());
  std::printf("%zu %s\n", ranked.size(), ranked.front().second.c_str());
}
