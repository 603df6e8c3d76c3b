// An interpreter recurses through a table of functions. Only those that run may take up stack.
// run: --on-device
// stdout: 100 8
#include <stdio.h>
#include <string.h>

static int nest(int depth);

#define LEAF(name) static int name(int x) { char text[15000]; return sprintf(text, #name "%d", x), strlen(text); }
#define LEAVES(p) LEAF(p##0) LEAF(p##1) LEAF(p##2) LEAF(p##3) LEAF(p##4) LEAF(p##5) LEAF(p##6) LEAF(p##7)
#define NAMES(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7
LEAVES(first) LEAVES(second)

int (*table[])(int) = {nest, NAMES(first), NAMES(second)};

static int nest(int depth) { return depth ? table[0](depth - 1) + 1 : table[1](0) - 7; }

int main(int argc, char **argv) { printf("%d %d\n", table[argc - 1](100), table[argc + 15](1)); }
