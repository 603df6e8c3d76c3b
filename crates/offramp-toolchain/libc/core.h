// The C library of programs that run on the device. They include the host's own headers.
//
// This is the part that needs no host, or little of it. Streams and the heap are the host-call
// client's, which the runtime links in.
#pragma once

#include "characters.h"
#include "clocks.h"
#include "format.h"
#include "numbers.h"
#include "scan.h"
#include "start.h"
#include "streams.h"
#include "text.h"
#include "threads.h"
#include "utilities.h"
