; edit: indices
%struct.uint3 = type { i32, i32, i32 }
@threadIdx = external addrspace(1) global %struct.uint3, align 4
@blockDim = external addrspace(1) global %struct.uint3, align 4
declare i32 @use(ptr)
define ptx_kernel void @kernel() {
  %x = load i32, ptr addrspacecast (ptr addrspace(1) @threadIdx to ptr), align 4
  %y = load i32, ptr getelementptr inbounds nuw (%struct.uint3, ptr addrspacecast (ptr addrspace(1) @blockDim to ptr), i32 0, i32 1), align 4
  %z = load i32, ptr getelementptr inbounds (i8, ptr addrspacecast (ptr addrspace(1) @threadIdx to ptr), i64 8), align 4
  %r = tail call i32 @use(ptr getelementptr inbounds (i8, ptr addrspacecast (ptr addrspace(1) @threadIdx to ptr), i64 4))
  ret void
}
define ptr @escapes() {
  ret ptr addrspacecast (ptr addrspace(1) @blockDim to ptr)
}
