; edit: labels
@table = constant [2 x ptr] [ptr blockaddress(@f, %b), ptr blockaddress(@f, %a)]
define i1 @f(ptr %target) {
  indirectbr ptr %target, [label %a, label %b, label %a]
a:
  ret i1 false
b:
  %same = icmp eq ptr %target, blockaddress(@f, %b)
  ret i1 %same
}
