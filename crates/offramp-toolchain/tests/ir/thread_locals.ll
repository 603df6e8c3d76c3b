; edit: thread_locals
@own = dso_local thread_local global [2 x i32] [i32 1, i32 2], align 4
@other = external thread_local global i32, align 4
declare ptr @llvm.threadlocal.address.p0(ptr)
declare extern_weak void @_ZTH5other()
define internal void @construct() {
  %1 = call ptr @llvm.threadlocal.address.p0(ptr align 4 @other)
  store ptr %1, ptr getelementptr (i8, ptr @own, i64 4)
  ret void
}
@_ZTH3own = dso_local alias void (), ptr @construct
