// Run-time type information, as the Itanium C++ ABI lays it out.

#include <cstdio>
#include <cstdlib>
#include <typeinfo>

namespace std {

type_info::~type_info() {}
bool type_info::__is_pointer_p() const { return false; }
bool type_info::__is_function_p() const { return false; }
bool type_info::__do_catch(const type_info *, void **, unsigned) const { return false; }
bool type_info::__do_upcast(const __cxxabiv1::__class_type_info *, void **) const { return false; }

}  // namespace std

namespace __cxxabiv1 {

// The compiler writes the information of `int` and the like beside the first of these.
#define KIND(Name)                \
  struct Name : std::type_info { \
    ~Name() override;             \
  };                              \
  Name::~Name() {}
KIND(__fundamental_type_info)
KIND(__array_type_info)
KIND(__function_type_info)
KIND(__enum_type_info)
KIND(__pointer_type_info)
KIND(__pointer_to_member_type_info)

struct Base {
  enum { VIRTUAL = 1, PUBLIC = 2, OFFSET_SHIFT = 8 };
  const __class_type_info *type;
  long offset_and_flags;
};

class __class_type_info : public std::type_info {
 public:
  bool __do_upcast(const __class_type_info *target, void **object) const override;
  // Its type is null after the last.
  virtual Base base(unsigned) const { return {}; }
};

struct __si_class_type_info : __class_type_info {
  const __class_type_info *only;
  Base base(unsigned index) const override;
};

struct __vmi_class_type_info : __class_type_info {
  unsigned flags, count;
  Base bases[];
  Base base(unsigned index) const override;
};

Base __si_class_type_info::base(unsigned index) const { return {index ? nullptr : only, Base::PUBLIC}; }
Base __vmi_class_type_info::base(unsigned index) const { return index < count ? bases[index] : Base{}; }

namespace {

struct Object {
  const __class_type_info *type;
  char *address;
};

// Shows `visit` an object and each base in it, with whether the way there is public.
template <class Visit> void walk(Object object, bool is_public, const Visit &visit) {
  visit(object, is_public);
  Base base;
  for (unsigned index = 0; (base = object.type->base(index)).type; index++) {
    long offset = base.offset_and_flags >> Base::OFFSET_SHIFT;
    if (base.offset_and_flags & Base::VIRTUAL)
      offset = *reinterpret_cast<long *>(*reinterpret_cast<char **>(object.address) + offset);
    walk({base.type, object.address + offset}, is_public && base.offset_and_flags & Base::PUBLIC, visit);
  }
}

bool is_public_base(Object part, Object whole) {
  bool is_found = false;
  walk(whole, true, [&](Object base, bool is_public) {
    is_found |= is_public && base.address == part.address && *base.type == *part.type;
  });
  return is_found;
}

// The object of this type in `whole`, if there is just one. With a `part`, only those derived from it count.
char *find_only(const __class_type_info *type, Object whole, const Object *part) {
  char *found = nullptr;
  bool is_ambiguous = false;
  walk(whole, true, [&](Object base, bool) {
    if (*base.type != *type || (part && !is_public_base(*part, base))) return;
    is_ambiguous |= found && found != base.address;
    found = base.address;
  });
  return is_ambiguous ? nullptr : found;
}

}  // namespace

bool __class_type_info::__do_upcast(const __class_type_info *target, void **object) const {
  Object whole{this, static_cast<char *>(*object)}, base{target, find_only(target, whole, nullptr)};
  return base.address && is_public_base(base, whole) && (*object = base.address);
}

extern "C" void *__dynamic_cast(char *address, const __class_type_info *from, const __class_type_info *to, long) {
  long *table = *reinterpret_cast<long **>(address);
  Object part{from, address}, whole{reinterpret_cast<__class_type_info *>(table[-1]), address + table[-2]};
  if (!whole.type) fputs("dynamic_cast met a class from a file with no run-time type information\n", stderr), abort();
  if (char *derived = find_only(to, whole, &part)) return derived;
  void *sibling = whole.address;
  return is_public_base(part, whole) && whole.type->__do_upcast(to, &sibling) ? sibling : nullptr;
}

}  // namespace __cxxabiv1
