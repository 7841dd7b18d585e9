// Trains a neural network with one hidden layer, by gradient descent on the whole batch.
// Usage: network [EPOCHS]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 2000, INPUTS = 16, HIDDEN = 32 };

static double inputs[SAMPLES][INPUTS], targets[SAMPLES];
static double hidden_weights[HIDDEN][INPUTS], output_weights[HIDDEN];

static double noise(void) { return 2.0 * rand() / RAND_MAX - 1; }

static void prepare(void) {
  for (int s = 0; s < SAMPLES; s++) {
    for (int i = 0; i < INPUTS; i++) inputs[s][i] = noise();
    targets[s] = sin(2 * inputs[s][0] - inputs[s][1]) + inputs[s][2] / 2;
  }
  for (int h = 0; h < HIDDEN; h++) {
    for (int i = 0; i < INPUTS; i++) hidden_weights[h][i] = noise() / 4;
    output_weights[h] = noise() / 4;
  }
}

// Takes one step downhill, and gives the mean squared error before it.
static double train(double rate) {
  double hidden_slopes[HIDDEN][INPUTS] = {{0}}, output_slopes[HIDDEN] = {0};
  double activity[HIDDEN], loss = 0;

  for (int s = 0; s < SAMPLES; s++) {
    double output = 0;
    for (int h = 0; h < HIDDEN; h++) {
      double sum = 0;
      for (int i = 0; i < INPUTS; i++) sum += hidden_weights[h][i] * inputs[s][i];
      activity[h] = tanh(sum);
      output += output_weights[h] * activity[h];
    }
    double error = output - targets[s];
    loss += error * error;
    for (int h = 0; h < HIDDEN; h++) {
      double blame = error * output_weights[h] * (1 - activity[h] * activity[h]);
      output_slopes[h] += error * activity[h];
      for (int i = 0; i < INPUTS; i++) hidden_slopes[h][i] += blame * inputs[s][i];
    }
  }

  for (int h = 0; h < HIDDEN; h++) {
    output_weights[h] -= rate * output_slopes[h] / SAMPLES;
    for (int i = 0; i < INPUTS; i++) hidden_weights[h][i] -= rate * hidden_slopes[h][i] / SAMPLES;
  }
  return loss / SAMPLES;
}

int main(int argc, char **argv) {
  int epochs = argc > 1 ? atoi(argv[1]) : 5;
  prepare();
  for (int epoch = 1; epoch <= epochs; epoch++) {
    double loss = train(0.3);
    if (epoch == 1 || epoch % 100 == 0 || epoch == epochs) printf("epoch %d: loss %.6f\n", epoch, loss);
  }
  return 0;
}
