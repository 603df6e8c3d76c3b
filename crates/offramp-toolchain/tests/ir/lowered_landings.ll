; edit: lowered_landings
declare void @jump() #0
declare i32 @__gcc_personality_v0(...)
define noundef { ptr, i32 } @f() personality ptr @__gcc_personality_v0 {
  invoke void @jump() #0
          to label %after unwind label %landing
after:
  unreachable
landing:
  %pad = landingpad i32
          cleanup
  resume i32 0
}
attributes #0 = { noreturn }
