// Prices a portfolio of European options by the Black-Scholes formula, at several interest rates.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { OPTIONS = 20000, RATES = 10 };

typedef struct {
  double spot, strike, volatility, years;
  int is_put;
} Option;

static double normal_below(double x) { return erfc(-x / sqrt(2)) / 2; }

static double price(const Option *option, double rate) {
  double spread = option->volatility * sqrt(option->years);
  double upper = (log(option->spot / option->strike) + rate * option->years) / spread + spread / 2;
  double discounted = option->strike * exp(-rate * option->years);
  double call = option->spot * normal_below(upper) - discounted * normal_below(upper - spread);
  return option->is_put ? call - option->spot + discounted : call;
}

static void price_all(const Option *options, double rate, double *prices) {
  for (int i = 0; i < OPTIONS; i++) prices[i] = price(&options[i], rate);
}

static double between(double low, double high) { return low + (high - low) * rand() / RAND_MAX; }

int main(void) {
  Option *options = malloc(OPTIONS * sizeof *options);
  double *prices = malloc(OPTIONS * sizeof *prices);
  for (int i = 0; i < OPTIONS; i++)
    options[i] = (Option){between(50, 150), between(50, 150), between(0.1, 0.6), between(0.2, 3), i % 2};

  for (int percent = 1; percent <= RATES; percent++) {
    price_all(options, percent / 100.0, prices);
    printf("at %d%%, the first option is worth %.2f\n", percent, prices[0]);
  }
  free(prices);
  free(options);
  return 0;
}
