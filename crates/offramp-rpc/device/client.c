// The client. `UPDATE_EXPECT=1 cargo test -p offramp-rpc` compiles it to client.ptx, which is kept
// in the repository so that building offramp needs no clang.

#include "builtins.h"
#include "heap.h"
#include "launches.h"
#include "user_calls.h"
