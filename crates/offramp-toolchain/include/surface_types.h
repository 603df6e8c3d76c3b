/* Its types are with the rest. */
#pragma once

#include "driver_types.h"
