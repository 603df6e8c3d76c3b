; edit: debug
; A variable of a block, an argument, and an array in dynamic shared memory.
target triple = "nvptx64-nvidia-cuda"

@extra = external addrspace(3) global [0 x float], align 4

define ptx_kernel void @k(ptr %0) !dbg !3 {
  %2 = alloca ptr, align 8
  %3 = alloca i32, align 4
  store ptr %0, ptr %2, align 8
    #dbg_declare(ptr %2, !5, !DIExpression(), !10)
    #dbg_declare(ptr %3, !8, !DIExpression(), !11)
  store i32 0, ptr addrspacecast (ptr addrspace(3) @extra to ptr), align 4, !dbg !12
  ret void, !dbg !10
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, emissionKind: FullDebug, enums: !13)
!1 = !DIFile(filename: "k.cu", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !13)
!5 = !DILocalVariable(name: "out", arg: 1, scope: !3, file: !1, line: 1, type: !6)
!6 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !7, size: 64)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DILocalVariable(name: "$\C3\A9", scope: !9, file: !1, line: 2, type: !7)
!9 = distinct !DILexicalBlock(scope: !3, file: !1, line: 2)
!10 = !DILocation(line: 1, scope: !3)
!11 = !DILocation(line: 2, scope: !9)
!12 = !DILocation(line: 4, scope: !9)
!13 = !{}
