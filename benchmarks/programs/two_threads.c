// Loops in their sequential form, and as two real threads run them. See benchmarks/reality.py.
//
// Without arguments, each sequential loop runs once, to be profiled. With one, both forms take
// turns for that many rounds, and each round prints the loop's name and the two times.
#include <math.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kRows = 256, kBodies = 768, kBlocks = 1024, kBlockBytes = 1024, kCells = 256, kSteps = 400 };

static uint8_t text[kBlocks][kBlockBytes];
static double position[kBodies][3];
static struct {
  uint64_t words[kBlocks][8]; // A cache line each.
  uint8_t bytes[kBlocks][kBlockBytes];
  double force[kBodies][3];
  double cells[2][kCells];
  _Alignas(64) uint64_t carried;
} result;

#define PART __attribute__((noinline)) static

// The parts of the loops' bodies, which both forms share.

PART void escapeRow(int row) {
  for (int column = 0; column < 128; column++) {
    double x = 0, y = 0, cx = column / 48.0 - 2, cy = row * 1.2 / kRows;
    int steps = 0;
    for (; steps < 200 && x * x + y * y < 4; steps++) {
      double next = x * x - y * y + cx;
      y = 2 * x * y + cy;
      x = next;
    }
    result.bytes[row][column] = steps;
  }
}

PART void pullOfEarlierBodies(int body) {
  double sum[3] = {0};
  for (int other = 0; other < body; other++) {
    double dx = position[other][0] - position[body][0], dy = position[other][1] - position[body][1];
    double dz = position[other][2] - position[body][2], squared = dx * dx + dy * dy + dz * dz + 0.01;
    double scale = 1 / (squared * sqrt(squared));
    sum[0] += dx * scale, sum[1] += dy * scale, sum[2] += dz * scale;
  }
  memcpy(result.force[body], sum, sizeof sum);
}

PART uint64_t hashOf(const uint8_t *bytes, int count, uint64_t hash) {
  for (int i = 0; i < count; i++) hash = (hash ^ bytes[i]) * 0x100000001b3;
  return hash;
}

PART void hashChannel(int channel) {
  result.words[channel][0] = hashOf((const uint8_t *)text + channel, sizeof text - 3, 1);
}

PART void relaxCell(int step, int cell) {
  double value = result.cells[step % 2][cell] + cell;
  for (int round = 0; round < 24; round++) value = 0.5 * value + 1 / (1 + value * value);
  result.cells[1 - step % 2][cell] = value;
}

PART void encryptBlock(int block) {
  uint64_t state = result.carried;
  for (int i = 0; i < kBlockBytes; i++) {
    state = (state ^ text[block][i]) * 0x9e3779b97f4a7c15;
    result.bytes[block][i] = state >> 56;
  }
  result.carried = state;
}

PART void tagBlock(int block, int count) {
  result.words[block][0] = hashOf(result.bytes[block], count, block);
}

PART uint64_t drawSeed(void) { return result.carried = result.carried * 6364136223846793005 + 1; }

PART void walk(int path, uint64_t seed) {
  double price = 1;
  for (int day = 0; day < 500; day++) {
    seed = seed * 2862933555777941757 + 3037000493;
    price *= 0.99 + 0.02 * (double)(seed >> 40) / (1 << 24);
  }
  result.words[path][0] = (uint64_t)(price * 1e6);
}

// HELIX's Wait and Signal, for one sequential segment.

static _Alignas(64) atomic_int turn;
static void waitFor(int iteration) {
  while (atomic_load_explicit(&turn, memory_order_acquire) != iteration) {
  }
}
static void signalAfter(int iteration) {
  atomic_store_explicit(&turn, iteration + 1, memory_order_release);
}

#define IN_TURN _Pragma("omp parallel for num_threads(2) schedule(static, 1)")
#define IN_BLOCKS _Pragma("omp parallel for num_threads(2) schedule(static)")

static void mandelbrot(void) {
  for (int row = 0; row < kRows; row++) escapeRow(row); // doall mandelbrot
}
static void mandelbrotOnTwo(void) {
  IN_TURN for (int row = 0; row < kRows; row++) escapeRow(row);
}

static void triangle(void) {
  for (int body = 0; body < kBodies; body++) pullOfEarlierBodies(body); // doall triangle
}
static void triangleOnTwo(void) {
  IN_TURN for (int body = 0; body < kBodies; body++) pullOfEarlierBodies(body);
}

static void channels(void) {
  for (int channel = 0; channel < 3; channel++) hashChannel(channel); // doall channels
}
static void channelsOnTwo(void) {
  IN_TURN for (int channel = 0; channel < 3; channel++) hashChannel(channel);
}

static void relaxation(void) {
  for (int step = 0; step < kSteps; step++)
    for (int cell = 0; cell < kCells; cell++) relaxCell(step, cell); // doall relaxation
}
static void relaxationOnTwo(void) {
  for (int step = 0; step < kSteps; step++) {
    IN_BLOCKS for (int cell = 0; cell < kCells; cell++) relaxCell(step, cell);
  }
}

static void checksum(void) {
  for (int block = 0; block < kBlocks; block++) { // doacross checksum
    uint64_t own = hashOf(text[block], kBlockBytes, 1);
    result.carried = result.carried * 31 + own;
  }
}
static void checksumOnTwo(void) {
  IN_TURN for (int block = 0; block < kBlocks; block++) {
    uint64_t own = hashOf(text[block], kBlockBytes, 1);
    waitFor(block);
    result.carried = result.carried * 31 + own;
    signalAfter(block);
  }
}

static void walks(void) {
  for (int path = 0; path < kBlocks; path++) walk(path, drawSeed()); // doacross walks
}
static void walksOnTwo(void) {
  IN_TURN for (int path = 0; path < kBlocks; path++) {
    waitFor(path);
    uint64_t seed = drawSeed();
    signalAfter(path);
    walk(path, seed);
  }
}

static void cipherOnTwoWith(int tagged) {
  IN_TURN for (int block = 0; block < kBlocks; block++) {
    waitFor(block);
    encryptBlock(block);
    signalAfter(block);
    tagBlock(block, tagged);
  }
}

static void cipher(void) {
  for (int block = 0; block < kBlocks; block++) { // doacross cipher
    encryptBlock(block);
    tagBlock(block, kBlockBytes / 2);
  }
}
static void cipherOnTwo(void) { cipherOnTwoWith(kBlockBytes / 2); }

static void chain(void) {
  for (int block = 0; block < kBlocks; block++) { // doacross chain
    encryptBlock(block);
    tagBlock(block, 8);
  }
}
static void chainOnTwo(void) { cipherOnTwoWith(8); }

// No work, so its time is that of passing the turn and one value from core to core.
static void handOff(void) {
  for (int block = 0; block < kBlocks; block++) drawSeed();
}
static void handOffOnTwo(void) {
  IN_TURN for (int block = 0; block < kBlocks; block++) {
    waitFor(block);
    drawSeed();
    signalAfter(block);
  }
}

static double secondsFor(void (*form)(void), uint64_t *digest) {
  struct timespec start, end;
  memset(&result, 0, sizeof result);
  turn = 0;
  clock_gettime(CLOCK_MONOTONIC, &start);
  form();
  clock_gettime(CLOCK_MONOTONIC, &end);
  *digest = hashOf((const uint8_t *)&result, sizeof result, 1);
  return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
}

#define LOOP(name) {#name, name, name##OnTwo}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*sequential)(void), (*onTwo)(void);
  } loops[] = {LOOP(mandelbrot), LOOP(triangle), LOOP(channels), LOOP(relaxation),
               LOOP(checksum),   LOOP(walks),    LOOP(cipher),   LOOP(chain),
               LOOP(handOff)};
  for (unsigned i = 0; i < sizeof text; i++) text[i / kBlockBytes][i % kBlockBytes] = i * i >> 7;
  for (int i = 0; i < 3 * kBodies; i++) position[i / 3][i % 3] = sin(i);

  for (unsigned i = 0; i < sizeof loops / sizeof *loops; i++) {
    if (argc < 2) loops[i].sequential();
    for (int round = 0; argc > 1 && round < atoi(argv[1]); round++) {
      uint64_t expected, found;
      double alone = secondsFor(loops[i].sequential, &expected);
      double together = secondsFor(loops[i].onTwo, &found);
      if (found != expected) return fprintf(stderr, "%s differs on two threads\n", loops[i].name);
      printf("%s %.9f %.9f\n", loops[i].name, alone, together);
    }
  }
  return 0;
}
