// The math overloads resolve under the oldest standard, with the C headers included first.
// run: -std=c++11
// stdout: host: ok
// stdout: device: ok

#include <math.h>
#include <stdlib.h>

#include <algorithm>
#include <complex>

#include "overloads.h"
