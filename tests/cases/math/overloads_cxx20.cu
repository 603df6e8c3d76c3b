// The math overloads resolve under the newest standard, with the C++ headers included first.
// run: -std=c++20
// stdout: host: ok
// stdout: device: ok

#include <complex>
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "overloads.h"
