; edit: landings
declare i32 @_setjmp(ptr) #0
declare i64 @work(ptr) #0
define i64 @f(ptr %0, i1 %1) #0 {
  %3 = call i64 @work(ptr null)
  br i1 %1, label %4, label %9
4:
  %5 = call i64 @work(ptr null)
  %6 = call i32 @_setjmp(ptr %0)
  %7 = sext i32 %6 to i64
  %8 = add i64 %7, %5
  br label %9
9:
  %10 = phi i64 [ %3, %2 ], [ %8, %4 ]
  ret i64 %10
}
attributes #0 = { nounwind }
