// The parts of the C library that fewer programs use, so that the others need not load them.

#include "calendar.h"
#include "files.h"
#include "locales.h"
#include "more_text.h"
#include "options.h"
#include "process.h"
