// Follows photons from a point source through tissue that scatters and absorbs them, and prints
// the share of their energy that each shell around the source takes up.
// Usage: light [PHOTONS]
//
// All photons draw from `rand`, so each must wait for the one before. With -DSEED_PER_PHOTON each
// has a generator of its own, and they can run in parallel.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SHELLS = 20 };

static const double ALBEDO = 0.9, SHELL_THICKNESS = 0.5, LEAST_WEIGHT = 1e-3;

#ifdef SEED_PER_PHOTON
static double uniform(unsigned *seed) { return (rand_r(seed) + 1.0) / (RAND_MAX + 2.0); }
#else
static double uniform(unsigned *seed) { return (void)seed, (rand() + 1.0) / (RAND_MAX + 2.0); }
#endif

int main(int argc, char **argv) {
  int photons = argc > 1 ? atoi(argv[1]) : 5000;
  double heat[SHELLS] = {0};

  for (int photon = 0; photon < photons; photon++) {
    unsigned seed = photon * 2654435761U;
    double x = 0, y = 0, z = 0;
    for (double weight = 1; weight > LEAST_WEIGHT; weight *= ALBEDO) {
      double step = -log(uniform(&seed));
      double rise = 2 * uniform(&seed) - 1, turn = 2 * M_PI * uniform(&seed);
      double across = step * sqrt(1 - rise * rise);
      x += across * cos(turn);
      y += across * sin(turn);
      z += step * rise;
      int shell = sqrt(x * x + y * y + z * z) / SHELL_THICKNESS;
      heat[shell < SHELLS ? shell : SHELLS - 1] += (1 - ALBEDO) * weight;
    }
  }

  for (int shell = 0; shell < SHELLS; shell++)
    printf("%4.1f %.6f\n", shell * SHELL_THICKNESS, heat[shell] / photons);
  return 0;
}
