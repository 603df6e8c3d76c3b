/* CUDA's qualifiers. */
#pragma once

#include "offramp/host_defines.h"
