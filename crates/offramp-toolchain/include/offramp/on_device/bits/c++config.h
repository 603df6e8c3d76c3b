/* The device has no compiled copy of the C++ library's templates, so each file makes those it uses. */
#pragma once

#include_next <bits/c++config.h>

#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0
/* Else merely including <mutex> would give a file thread-local variables. */
#undef _GLIBCXX_HAVE_TLS
