// Included first by the files that use facets. Without this macro the headers find a facet by its
// number alone, which is faster, and works for one from a file with no type information.
#pragma once
#pragma clang system_header

#undef __cpp_rtti
