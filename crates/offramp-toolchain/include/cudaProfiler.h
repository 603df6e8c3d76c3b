/* The Driver API's calls that start and stop the profiler. */
#pragma once

#include "cuda.h"
