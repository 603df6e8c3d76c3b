// What the generated nests and the program that compares them agree on.

// Every subscript is from -MARGIN to SIDE - MARGIN - 1.
enum { SIDE = 192, MARGIN = 64, LIVE = 12 };

typedef struct { unsigned first, second; } Pair;
typedef struct { Pair pair; double real; unsigned short parts[3]; } Cell;

// R has rows behind pointers, and each of `links` is a subscript from 0 to 7.
// n and m are from 0 to 40, p is from -9 to 9, and w is at most SIDE. Any of the pointers may overlap
// others of its type. The scalars that are used afterwards go to `live`.
// `side` is SIDE, since C leaves a subscript past a row undefined. Only the rows of the flat F overlap.
#define PARAMETERS                                                                                   \
  (int n, int m, long p, int w, int side, unsigned A[][SIDE], unsigned B[][side], unsigned *F,       \
   unsigned *u, unsigned *v, unsigned *out, double *x, double *y, long *live, unsigned **R, Cell *C, \
   const int *links)
typedef void Nest PARAMETERS;

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

double fabs(double), floor(double), sqrt(double), fmax(double, double), fmin(double, double), fmod(double, double);

static const unsigned table[8] = {3, 14, 15, 92, 65, 35, 89, 79};

static inline unsigned mix(unsigned a, int b) {
  if (b < 3) return a + 1;
  return a * 9 ^ b;
}

static inline unsigned peek(const unsigned *row, int at) { return row[at] + 1; }

static inline void bump(unsigned *place, unsigned by) {
  if (by & 8) return;
  *place = *place * 5 + by;
}

static inline Pair turned(Pair pair) { return (Pair){pair.second, pair.first + 3}; }
