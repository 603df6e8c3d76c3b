// What `field(i, j)` gives: it reads as a value and is written as a variable, and only writing activates.
#pragma once

#include <utility>

#include "path.h"

namespace offramp::detail {

// The value of place `N` at an index.
template <class Layout, uint32_t N, class T> struct Site {
  using Type = T;
  using Way = Path<Layout, N>;
  TreeHandle tree;
  Position at;

  __OFFRAMP_DEVICE static T *value_in(char *cell) {
    return static_cast<T *>(__builtin_assume_aligned(cell, place_alignment(sizeof(T))));
  }

  __OFFRAMP_DEVICE const T &read() const {
    bool is_active = true;
    return *value_in(Way::template cell<Walk::read>(tree, at, is_active));
  }

  __OFFRAMP_DEVICE T *activate() const { return value_in(Way::activate(tree, at)); }

  // If the two stores were merged, the usual one would no longer be known to be a row of memory.
  template <class Write> __OFFRAMP_DEVICE auto change(Write write) const {
    bool is_active = true;
    char *cell = Way::template cell<Walk::activate>(tree, at, is_active);
    if (__builtin_expect(is_active, true)) return write(*value_in(cell));
    auto value = write(*value_in(Way::reach(tree, at)));
    asm volatile("" ::: "memory");
    return value;
  }
};

// One member of that value.
template <class Whole, class T, auto Member> struct MemberSite {
  using Type = T;
  Whole whole;

  __OFFRAMP_DEVICE const T &read() const { return whole.read().*Member; }
  __OFFRAMP_DEVICE T *activate() const { return &(whole.activate()->*Member); }
  template <class Write> __OFFRAMP_DEVICE T change(Write write) const {
    return whole.change([&](auto &value) { return write(value.*Member); });
  }
};

// A namespace of its own keeps the `printf` below from hiding the real one.
namespace references {

template <class Site> class Reference;

// The value that a reference stands for, and anything else as it is.
template <class Site> __OFFRAMP_DEVICE typename Site::Type plain(Reference<Site> &&operand) { return std::move(operand); }
template <class U> __OFFRAMP_DEVICE const U &plain(const U &operand) { return operand; }

template <class U> constexpr bool is_reference = false;
template <class Site> constexpr bool is_reference<Reference<Site>> = true;

// Nothing converts a variadic argument.
template <class... Arguments, std::enable_if_t<(is_reference<Arguments> || ...), int> = 0>
__OFFRAMP_DEVICE int printf(const char *format, Arguments &&...arguments) {
  return ::printf(format, references::plain(std::forward<Arguments>(arguments))...);
}

// C++ cannot forward a member whose name it does not know, but those of vectors are known.
#define __OFFRAMP_COMPONENT(With, name)                                                                    \
  template <class Site, class T = typename Site::Type, class = void> struct With {                         \
    __OFFRAMP_DEVICE With(const Site &) {}                                                                 \
  };                                                                                                       \
  template <class Site, class T>                                                                           \
  struct With<Site, T, std::enable_if_t<std::is_member_object_pointer_v<decltype(&T::name)> &&             \
                                        std::is_arithmetic_v<decltype(T::name)>>> {                        \
    __OFFRAMP_DEVICE With(const Site &site) : name(MemberSite<Site, decltype(T::name), &T::name>{site}) {} \
    Reference<MemberSite<Site, decltype(T::name), &T::name>> name;                                         \
  };
__OFFRAMP_COMPONENT(WithX, x)
__OFFRAMP_COMPONENT(WithY, y)
__OFFRAMP_COMPONENT(WithZ, z)
__OFFRAMP_COMPONENT(WithW, w)
#undef __OFFRAMP_COMPONENT

// Its operators are for temporaries only, so that `auto x = field(i)` cannot pass for a value.
template <class Site> class Reference : public WithX<Site>, public WithY<Site>, public WithZ<Site>, public WithW<Site> {
  using T = typename Site::Type;
  Site site_;

 public:
  __OFFRAMP_DEVICE explicit Reference(const Site &site)
      : WithX<Site>(site), WithY<Site>(site), WithZ<Site>(site), WithW<Site>(site), site_(site) {}
  Reference(const Reference &) = delete;

  __OFFRAMP_DEVICE operator T() && { return site_.read(); }
  __OFFRAMP_DEVICE const T *operator->() && { return __builtin_addressof(site_.read()); }
  __OFFRAMP_DEVICE T *operator&() && { return site_.activate(); }

  __OFFRAMP_DEVICE T operator=(T value) && {
    return site_.change([&](T &old) { return old = value, value; });
  }
  __OFFRAMP_DEVICE T operator=(Reference &&other) && { return std::move(*this) = other.site_.read(); }

  // `a + b` finds the operators that are members of a class, or templates. `a += b` is the type's own
  // if it has one, and else `a = a + b`.
#define __OFFRAMP_ARITHMETIC(op, update)                                                                              \
 private:                                                                                                             \
  template <class U> __OFFRAMP_DEVICE static auto update(T &a, const U &b, int) -> decltype(void(a op##= b)) {        \
    a op##= b;                                                                                                        \
  }                                                                                                                   \
  template <class U> __OFFRAMP_DEVICE static void update(T &a, const U &b, long) { a = a op b; }                      \
                                                                                                                      \
 public:                                                                                                              \
  template <class U, class V = T, class = std::enable_if_t<std::is_class_v<V>>>                                       \
  __OFFRAMP_DEVICE auto operator op(U &&b) && -> decltype(V(site_.read()) op references::plain(std::forward<U>(b))) { \
    return T(site_.read()) op references::plain(std::forward<U>(b));                                                  \
  }                                                                                                                   \
  template <class U = T> __OFFRAMP_DEVICE T operator op##=(const U &b) && {                                           \
    return changed_by(b, [](T &a, const auto &b) { update(a, b, 0); });                                               \
  }                                                                                                                   \
  template <class Other> __OFFRAMP_DEVICE T operator op##=(Reference<Other> &&b) && {                                 \
    return std::move(*this) op##= references::plain(std::move(b));                                                    \
  }
  __OFFRAMP_ARITHMETIC(+, add)
  __OFFRAMP_ARITHMETIC(-, subtract)
  __OFFRAMP_ARITHMETIC(*, multiply)
  __OFFRAMP_ARITHMETIC(/, divide)
#undef __OFFRAMP_ARITHMETIC

 private:
  template <class U, class Update> __OFFRAMP_DEVICE T changed_by(const U &given, Update update) const {
    // Converting a class such as `__half` first spares the choice among its conversions.
    const std::conditional_t<std::is_scalar_v<T> && std::is_class_v<U>, T, U> operand = given;
    return site_.change([&](T &old) {
      T value = old;
      update(value, operand);
      return old = value, value;
    });
  }
};

}  // namespace references

using references::Reference;

}  // namespace offramp::detail
