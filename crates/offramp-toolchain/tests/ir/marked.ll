; edit: marked
@sized = external addrspace(1) global [4 x i32], section "offramp.shared", align 4
@dynamic = external addrspace(1) global [0 x i32], section "offramp.shared", align 4
@other = external addrspace(1) global i32, align 4
define void @f() {
  store ptr addrspacecast (ptr addrspace(1) @sized to ptr), ptr addrspacecast (ptr addrspace(1) @other to ptr)
  ret void
}
