// Clusters points by local search: a random point becomes a centre if the distance that it saves
// the others is more than a centre costs.
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 4000, DIMENSIONS = 16, TRIES = 60 };
static const double CENTRE_COST = 60;

typedef struct {
  float at[DIMENSIONS];
  double cost; // Its distance from its centre.
  int centre;
} Point;

static double distance(const Point *a, const Point *b) {
  double sum = 0;
  for (int d = 0; d < DIMENSIONS; d++) sum += (a->at[d] - b->at[d]) * (a->at[d] - b->at[d]);
  return sum;
}

static double saving_of(const Point *points, int candidate, double *distances) {
  double saving = 0;
  for (int i = 0; i < POINTS; i++) {
    distances[i] = distance(&points[i], &points[candidate]);
    if (distances[i] < points[i].cost) saving += points[i].cost - distances[i];
  }
  return saving;
}

static void open_centre(Point *points, int centre, const double *distances) {
  for (int i = 0; i < POINTS; i++) {
    if (distances[i] >= points[i].cost) continue;
    points[i].cost = distances[i];
    points[i].centre = centre;
  }
}

int main(void) {
  Point *points = calloc(POINTS, sizeof *points);
  double *distances = malloc(POINTS * sizeof *distances);
  for (int i = 0; i < POINTS; i++)
    for (int d = 0; d < DIMENSIONS; d++) points[i].at[d] = (float)rand() / (float)RAND_MAX;
  for (int i = 0; i < POINTS; i++) points[i].cost = distance(&points[i], &points[0]);

  int centres = 1;
  for (int try = 0; try < TRIES; try++) {
    int candidate = rand() % POINTS;
    if (saving_of(points, candidate, distances) <= CENTRE_COST) continue;
    open_centre(points, candidate, distances);
    centres++;
  }
  printf("%d centres\n", centres);
  free(distances);
  free(points);
  return 0;
}
