// libstdc++: an object that one iteration owns is private, and a shared one is not.
#include <iomanip>
#include <iostream>
#include <list>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>

constexpr int N = 40;
static long out[N];

static void show() {
  for (long value : out) //? sequential obstacle=hidden-state
    std::cout << value << ' ';
}

static void containers() {
  for (int i = 0; i < N; i++) { //? parallel
    std::set<int> own{i, 3, 9, 27, 1};
    own.erase(9);
    out[i] = *++own.begin();
  }
  std::set<int> tree;
  for (int i = 0; i < N; i++) //? sequential raw=tree
    tree.insert(i * 14 % 101);
  for (int i = 0; i < N; i++) //? parallel
    out[i] += *--tree.lower_bound(i + 1);
  auto sixteen = tree.find(14);
  for (int i = 0; i < N; i++) { //? sequential
    if (i == 5) tree.insert(15);
    if (i > 5) out[i] += *std::next(sixteen);
  }
  show();

  for (int i = 0; i < N; i++) { //? parallel
    std::list<int> own{i, 2}, other{5};
    own.splice(own.begin(), other);
    own.pop_front();
    out[i] = own.front();
  }
  std::list<int> list;
  for (int i = 0; i < N; i++) //? sequential raw=list
    list.push_back(i);

  for (int i = 0; i < N; i++) { //? parallel
    std::unordered_map<std::string, int> own;
    for (int k = 0; k < 20; k++) //? sequential raw=own
      own[std::to_string(k % (i + 1))]++;
    out[i] += own["0"];
  }
  show();
}

static void streams() {
  std::string words[N];
  for (int i = 0; i < N; i++) { //? parallel
    std::ostringstream own;
    own << std::setw(30) << i << ' ' << 0.5 * i << " and a long word: " << std::string(i + 1, 'x');
    words[i] = own.str();
  }
  for (int i = 0; i < N; i++) { //? parallel
    std::istringstream own(words[i]);
    int number = 0;
    std::string rest(20, ' ');
    own >> number;
    std::getline(own, rest);
    out[i] = number + rest.size();
  }
  show();
  for (int i = 0; i < N; i++) //? parallel
    out[i] = std::stoi(words[i]) + std::to_string(i * 0.5).size();

  std::ostringstream log;
  for (int i = 0; i < N; i++) //? sequential raw=log
    log << i;
  for (int i = 0; i < N; i++) //? sequential obstacle=hidden-state
    if (i == 7) std::cout << log.str() << std::endl;
  show();
}

static void exceptions() {
  for (int i = 0; i < N; i++) { //? parallel
    try {
      if (i % 3 == 0) throw std::runtime_error("number " + std::to_string(i));
      out[i] = std::string("abc").at(i);
    } catch (const std::exception &) {
      out[i] = -i;
    }
  }
  show();
}

int main() {
  containers();
  streams();
  exceptions();
}
