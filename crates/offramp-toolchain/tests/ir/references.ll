; edit: references
source_filename = "a.cu"
@picture = addrspace(1) externally_initialized global i64 undef, align 4

define i64 @f() {
  %1 = call i64 @llvm.nvvm.texsurf.handle.internal.p1(ptr addrspace(1) @picture)
  ret i64 %1
}

declare i64 @llvm.nvvm.texsurf.handle.internal.p1(ptr addrspace(1))

!nvvm.annotations = !{!0}
!0 = !{ptr addrspace(1) @picture, !"texture", i32 1}
