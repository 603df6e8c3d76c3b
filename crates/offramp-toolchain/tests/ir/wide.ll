; edit: wide
declare i128 @llvm.fptoui.sat.i128.f32(float)
define i128 @f(i128 %x, i64 %narrow) {
  %kept = sitofp i64 %narrow to float
  %real = sitofp i128 %x to float
  %whole = call i128 @llvm.fptoui.sat.i128.f32(float %real)
  ret i128 %whole
}
