; edit: sycl
@text = private addrspace(1) constant i8 0
@unused = internal addrspace(1) global i8 0
@kept = addrspace(1) global ptr addrspacecast (ptr addrspace(1) @text to ptr)
declare void @missing()
define linkonce_odr void @never_called() {
  call void @missing()
  ret void
}
define ptr @f(ptr addrspace(3) %shared) #0 {
  %1 = addrspacecast ptr addrspace(3) %shared to ptr
  %2 = addrspacecast ptr addrspace(1) @kept to ptr
  ret ptr %2
}
attributes #0 = { norecurse }
