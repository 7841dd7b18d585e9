// Recursions that fork all the way down, where following tasks costs most.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Node {
  struct Node *left, *right;
  long value;
};

static long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static struct Node *grow(int depth) {
  if (depth == 0) return NULL;
  struct Node *node = malloc(sizeof *node);
  *node = (struct Node){grow(depth - 1), grow(depth - 1), depth};
  return node;
}

static long sum(const struct Node *node) {
  return node == NULL ? 0 : sum(node->left) + sum(node->right) + node->value;
}

static void merge_sort(unsigned *keys, unsigned *spare, int count) {
  if (count < 2) return;
  int half = count / 2;
  merge_sort(keys, spare, half);
  merge_sort(keys + half, spare + half, count - half);
  for (int to = 0, left = 0, right = half; to < count; to++)
    spare[to] = right == count || (left < half && keys[left] <= keys[right]) ? keys[left++]
                                                                             : keys[right++];
  memcpy(keys, spare, count * sizeof *keys);
}

static void quicksort(unsigned *keys, int count) {
  if (count < 2) return;
  unsigned pivot = keys[count / 2];
  int low = 0, high = count - 1;
  while (low <= high) {
    while (keys[low] < pivot) low++;
    while (keys[high] > pivot) high--;
    if (low > high) break;
    unsigned key = keys[low];
    keys[low++] = keys[high];
    keys[high--] = key;
  }
  quicksort(keys, high + 1);
  quicksort(keys + low, count - low);
}

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  int size = atoi(argv[2]);
  long result = 0;
  if (strcmp(argv[1], "fibonacci") == 0) {
    result = fibonacci(size);
  } else if (strcmp(argv[1], "tree-walk") == 0) {
    struct Node *tree = grow(size);
    for (int round = 0; round < 20; round++) result += sum(tree), tree->value++;
  } else {
    unsigned *keys = malloc(2 * size * sizeof *keys), seed = 1;
    for (int i = 0; i < size; i++) keys[i] = seed = seed * 1664525u + 1013904223u;
    if (strcmp(argv[1], "quicksort") == 0) quicksort(keys, size);
    else merge_sort(keys, keys + size, size);
    result = keys[size / 2];
  }
  printf("%ld\n", result);
}
