// Cooperative groups: sets of threads that synchronise and exchange values.
#pragma once

// Programs test this name to learn whether the groups are declared.
#define _COOPERATIVE_GROUPS_H_

#ifdef __CUDA__

#include "offramp/groups/block_and_grid.h"
#include "offramp/groups/coalesced.h"
#include "offramp/groups/tiles.h"

namespace cooperative_groups {

template <class _Group>
__OFFRAMP_DEVICE void sync(const _Group& __group) {
    __group.sync();
}

template <class _Group>
__OFFRAMP_DEVICE auto thread_rank(const _Group& __group) -> decltype(__group.thread_rank()) {
    return __group.thread_rank();
}

template <class _Group>
__OFFRAMP_DEVICE auto group_size(const _Group& __group) -> decltype(__group.num_threads()) {
    return __group.num_threads();
}

template <class _Group, class _Function, class... _Arguments>
__OFFRAMP_DEVICE void invoke_one(const _Group& __group, _Function&& __function,
                                 _Arguments&&... __arguments) {
    if (__group.thread_rank() == 0) __function(static_cast<_Arguments&&>(__arguments)...);
}

template <class _Group, class _Function, class... _Arguments>
__OFFRAMP_DEVICE auto invoke_one_broadcast(const _Group& __group, _Function&& __function,
                                           _Arguments&&... __arguments)
    -> __decay(decltype(__function(static_cast<_Arguments&&>(__arguments)...))) {
    using _Result = __decay(decltype(__function(static_cast<_Arguments&&>(__arguments)...)));
    __offramp::__bytes_of<_Result> __result{};
    if (__group.thread_rank() == 0) {
        __result = __offramp::__bytes_of<_Result>::__from(
            __function(static_cast<_Arguments&&>(__arguments)...));
    }
    return __group.shfl(__result, 0).__value();
}

}  // namespace cooperative_groups

#endif
