// See loops.c for the notes. Only a compiler knows that the first pragma is not allowed.
#include <stdio.h>

constexpr int squares(int count) {
  int all = 0;
  for (int i = 0; i < count; ++i) //! rejects the pragma
    all += i * i;
  return all;
}
static_assert(squares(3) == 5);

int main(int argc, char**) {
  int cubes = 0;
  for (int i = 0; i < 9; ++i) //> parallel for reduction(+:cubes)
    cubes += i * i * i;
  printf("%d\n", cubes + squares(argc + 9));
}
