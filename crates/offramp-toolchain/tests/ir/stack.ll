; edit: stack
%Row = type { i32, [3000 x double] }
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
declare void @llvm.lifetime.start.p0(ptr)
define void @f(i64 %n) {
  %small = alloca [16384 x i8], align 1
  %large = alloca %Row, align 8
  call void @llvm.lifetime.start.p0(ptr %small)
  call void @llvm.lifetime.start.p0(ptr %large)
  %saved = call ptr @llvm.stacksave.p0()
  %variable = alloca float, i64 %n, align 64
  call void @llvm.stackrestore.p0(ptr %saved)
  ret void
}
