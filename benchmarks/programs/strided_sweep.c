// One loop with 10^8 strided accesses, for the size of a trace and the time of its oracle.
enum { kCount = 25000000 };
float a[kCount + 1], b[2 * kCount];

int main(void) {
  for (int i = 0; i < kCount; i++) a[i] = a[i] + a[i + 1] * b[2 * (kCount - 1 - i)];
  return 0;
}
