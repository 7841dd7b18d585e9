// Static constructors, loops made of goto, vector intrinsics, inline assembly and views.
#include <emmintrin.h>

#include <atomic>
#include <cstdio>
#include <vector>

constexpr int N = 64;
alignas(16) static float in[N + 4], out[N + 4];
static unsigned words[N];

static struct Tables {
  long squares[N], sums[N + 1];
  Tables() {
    for (int i = 0; i < N; i++) //? parallel iterations=64
      squares[i] = i * i;
    for (int i = 0; i < N; i++) //? sequential raw=this->sums distance=1
      sums[i + 1] = sums[i] + squares[i];
  }
  ~Tables() {
    for (int i = 0; i < N; i++) //? parallel iterations=64
      sums[i] = 0;
  }
} tables;

static void jumps() {
  int i = 0;
again: //? sequential raw=words distance=1 iterations=63
  words[i + 1] = words[i] * 3 + 1;
  if (++i < N - 1) goto again;
}

static void vectors() {
  for (int i = 0; i < N; i += 4) //? parallel
    _mm_store_ps(out + i, _mm_add_ps(_mm_load_ps(in + i), _mm_set1_ps(i)));
  for (int i = 0; i < N; i += 4) //? sequential raw=out distance=1
    _mm_storeu_ps(out + i + 1, _mm_sqrt_ps(_mm_loadu_ps(out + i)));
  for (int i = 0; i < N; i += 4) //? parallel
    _mm_stream_ps(in + i, _mm_max_ps(_mm_load_ps(out + i), _mm_set1_ps(2)));
  _mm_sfence();
  char bytes[N + 16] = {};
  for (int i = 0; i < N; i++) //? unknown obstacle=unknown-call
    _mm_maskmoveu_si128(_mm_set1_epi8(i), _mm_set1_epi8(-1), bytes + i);
  _mm_sfence();
  std::printf("%d\n", bytes[N]);
}

static void assembly() {
  for (int i = 0; i < N; i++) { //? parallel
    unsigned word = words[i];
    asm("bswap %0" : "+r"(word));
    words[i] = word;
  }
  for (int i = 0; i < N; i++) { //? parallel
    words[i]++;
    asm volatile("" ::: "memory");
  }
  for (int i = 0; i < N; i++) //? unknown obstacle=unknown-call
    asm("roll $1, %0" : "+m"(words[0]));
  for (int i = 0; i < N; i++) //? unknown obstacle=unknown-call
    asm volatile("roll $1, (%0)" : : "r"(words) : "memory");
}

static void atomics() {
  std::atomic<int> ticket{0}, flags[N] = {};
  for (int i = 0; i < N; i++) //? sequential raw=ticket
    words[i] += ticket++;
  for (int i = 0; i < N; i++) { //? parallel
    int expected = 0;
    flags[i].compare_exchange_strong(expected, i);
  }
  std::printf("%d\n", flags[5].load());
}

static void views() {
  std::vector<std::vector<int>> rows(N + 1, {1});
  for (int i = 0; i < N; i++) //? sequential raw=rows
    (rows.begin() + i + 1)->front() += (rows.begin() + i)->front();
  std::printf("%d\n", rows[N][0]);
}

int main() {
  jumps();
  vectors();
  assembly();
  atomics();
  views();
  std::printf("%ld %u %u %g\n", tables.sums[N], words[0], words[N - 1], in[N - 1]);
}
