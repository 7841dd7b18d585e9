// Each strategy, beside a near twin for which it does not pay.
#include <stdio.h>
#include <stdlib.h>
#define N 3000
static unsigned out[N], cells[N], wide[40][40000], scale = 3, ticket;

static unsigned work(unsigned x) {
  for (int round = 0; round < 400; round++) x = x * 69069u + (x >> 11) + round;
  return x;
}

static void dependences(void) {
  for (int i = 0; i < N; i++) //? sequential raw=cells frequency=0.01 speculate=yes strategy=tls
    cells[i] = work(cells[i % 100 == 50 ? i - 1 : i] + i);

  for (int i = 1; i < N; i++) //? sequential raw=cells speculate=no strategy=none
    cells[i] = work(cells[i - 1]);

  for (int i = 100; i < N; i++) //? sequential distance=100 speculate=yes strategy=tls
    cells[i] = work(cells[i - 100]);

  // A conditional assignment to a register is a rare write.
  unsigned limit = scale;
  for (int i = 0; i < N; i++) { //? sequential raw=limit speculate=yes strategy=tls
    out[i] = work(limit + i);
    if (i % 500 == 0) limit = out[i];
  }

  for (int i = 0; i < N; i++) { //? sequential raw=ticket speculate=no strategy=doacross
    unsigned mine = ticket = ticket * 3 + 1;
    out[i] ^= work(mine);
  }

  // Waiting for `scale` would take the whole iteration, and speculating on `ticket` half of it.
  for (int i = 0; i < N; i++) { //? sequential raw=ticket raw=scale speculate=yes strategy=hybrid
    unsigned half = work(scale + i);
    ticket = ticket * 3 + half;
    out[i] += work(half);
    if (i % 700 == 0) scale = out[i];
  }

  for (int i = 0; i < N - 1; i++) //? needs-renaming speculate=yes strategy=tls
    out[i] = work(out[i + 1]) + work(i);

  for (int i = 0; i < N; i++) out[i] = work(out[i]); //? parallel speculate=no strategy=doall
  for (int i = 0; i < 4; i++) out[i] += 1;           //? parallel speculate=no strategy=none
}

static void obstacles(void) {
  for (int i = 0; i < N; i++) { //? sequential speculate=yes strategy=tls
    out[i] = work(out[i]);
    if (i > 0 && out[i] == out[i] + i) break;
  }

  // Output cannot be undone, so all that follows it in an iteration runs alone.
  for (int i = 0; i < N; i++) { //? sequential speculate=no strategy=none
    putchar(i % 64 == 63 ? 10 : 46);
    out[i] = work(scale + i);
    if (i % 1000 == 0) scale = out[i];
  }

  for (int i = 0; i < N; i++) { //? sequential speculate=yes
    out[i] = work(scale + i);
    if (i % 1000 == 0) printf("%u\n", scale = out[i]);
  }

  for (int i = 0; i < N; i++) //? sequential speculate=no strategy=doacross
    out[i] += work(rand());

  // Each iteration writes more than a speculative core can hold back.
  for (int i = 0; i < 40; i++) { //? sequential raw=scale speculate=no
    unsigned factor = scale;
    for (int j = 0; j < 40000; j++) wide[i][j] = j * factor;
    if (i == 20) scale = wide[i][39999];
  }
}

int main(void) {
  dependences();
  obstacles();
  printf("%u %u %u %u\n", out[N - 1], cells[N - 1], wide[39][9], ticket);
  return 0;
}
