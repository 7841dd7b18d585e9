// The iterations that depend on an earlier one form a set with a division in its constraints.
#include <stdio.h>

unsigned cells[600];

int main(void) {
  for (int i = 0; i <= 7; i++)
    for (int j = 0; j < 10; j += 2) //? sequential raw=cells frequency=0.15
      for (int k = 3; k >= 1; k--)
        cells[30 * i + 3 * j + k + 243] = cells[18 * i + 2 * j + k + 241] + cells[j + 243];
  printf("%u\n", cells[300]);
}
