// Exceptions. Nothing can catch one, so throwing it ends the program with its message.

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <typeinfo>

// These two parts of <regex> compile in far less time than the whole.
#include <bits/regex_constants.h>
#include <bits/regex_error.h>

static std::terminate_handler terminate_handler;
// The last of the standard errors to be made. It identifies one from a file with no type information.
static const std::exception *newest;

[[noreturn]] __attribute__((noinline)) static void end_program(const char *type, const char *what) {
  if (terminate_handler) std::terminate();
  if (type) fprintf(stderr, "terminate called after throwing an instance of '%s'\n", type);
  else fputs("terminate called after throwing an exception\n", stderr);
  if (what) fprintf(stderr, "  what():  %s\n", what);
  fputs("note: a program on the device cannot catch an exception\n", stderr);
  abort();
}

// Spells out a mangled name such as `N2io5ErrorE` or `St9exception`, and leaves any harder one as it is.
static const char *readable(const char *mangled, char (&name)[128]) {
  const char *rest = mangled + (*mangled == 'N');
  size_t length = 0;
  if (!strncmp(rest, "St", 2)) length = 5, rest += 2, strcpy(name, "std::");
  while (*rest > '0' && *rest <= '9' && length < sizeof name) {
    char *word;
    int size = strtol(rest, &word, 10);
    length += snprintf(name + length, sizeof name - length, "%.*s::", size, word);
    rest = word + size;
  }
  if (!length || length >= sizeof name || (*rest && strcmp(rest, "E"))) return mangled;
  return name[length - 2] = 0, name;
}

extern "C" {

void *__cxa_allocate_exception(size_t bytes) noexcept { return operator new(bytes); }
void __cxa_free_exception(void *object) noexcept { operator delete(object); }

void __cxa_throw(void *object, std::type_info *type, void (*)(void *)) {
  char text[128];
  if (!type) end_program(nullptr, object == newest ? newest->what() : nullptr);
  if (*type == typeid(const char *)) end_program("char const*", *static_cast<char **>(object));
  if (*type == typeid(char *)) end_program("char*", *static_cast<char **>(object));
  if (*type == typeid(std::string)) end_program("std::string", static_cast<std::string *>(object)->c_str());
  if (*type == typeid(int)) snprintf(text, sizeof text, "%d", *static_cast<int *>(object)), end_program("int", text);
  auto base = reinterpret_cast<const __cxxabiv1::__class_type_info *>(&typeid(std::exception));
  bool has_message = type->__do_upcast(base, &object);
  end_program(readable(type->name(), text), has_message ? static_cast<std::exception *>(object)->what() : nullptr);
}

void __cxa_rethrow() { std::terminate(); }
void __cxa_bad_cast() { std::__throw_bad_cast(); }
void __cxa_bad_typeid() { std::__throw_bad_typeid(); }
void __cxa_throw_bad_array_new_length() { std::__throw_bad_array_new_length(); }
}

namespace std {

terminate_handler get_terminate() noexcept { return ::terminate_handler; }
terminate_handler set_terminate(terminate_handler handler) noexcept { return __exchange(::terminate_handler, handler); }
bool uncaught_exception() noexcept { return false; }
int uncaught_exceptions() noexcept { return 0; }

void terminate() noexcept {
  if (auto handler = set_terminate(nullptr)) handler();
  else fputs("terminate called without an active exception\n", stderr);
  abort();
}

#define PLAIN(Name, text)    \
  Name::~Name() noexcept {} \
  const char *Name::what() const noexcept { return text; }
#define THROWN(Name, text) \
  PLAIN(Name, text)        \
  void __throw_##Name() { end_program("std::" #Name, text); }
PLAIN(exception, "std::exception")
PLAIN(bad_weak_ptr, "bad_weak_ptr")
THROWN(bad_exception, "std::bad_exception")
THROWN(bad_alloc, "std::bad_alloc")
THROWN(bad_array_new_length, "std::bad_array_new_length")
THROWN(bad_cast, "std::bad_cast")
THROWN(bad_typeid, "std::bad_typeid")
THROWN(bad_function_call, "bad_function_call")

__cow_string::__cow_string(const char *text, size_t length) : _M_p(strndup(text, length)) {}
__cow_string::__cow_string(const __cow_string &other) noexcept : _M_p(strdup(other._M_p)) {}
__cow_string::~__cow_string() { free(const_cast<char *>(_M_p)); }

__cow_string &__cow_string::operator=(const __cow_string &other) noexcept {
  __cow_string copy(other);
  return swap(_M_p, copy._M_p), *this;
}

#define WITH_MESSAGE(Name, ...)                                   \
  Name::Name(const char *text) : __VA_ARGS__ { newest = this; }   \
  Name::Name(const string &text) : Name(text.c_str()) {}          \
  Name::~Name() noexcept {}                                       \
  void __throw_##Name(const char *text) { end_program("std::" #Name, text); }
#define BASE(Name)                                                                               \
  WITH_MESSAGE(Name, _M_msg(text, SIZE_MAX))                                                     \
  Name::Name(const Name &other) noexcept : _M_msg(other._M_msg) { newest = this; }               \
  Name::Name(Name &&other) noexcept : Name(other) {}                                             \
  Name &Name::operator=(const Name &other) noexcept { return _M_msg = other._M_msg, *this; }     \
  Name &Name::operator=(Name &&other) noexcept { return *this = other; }                         \
  const char *Name::what() const noexcept { return _M_msg._M_p; }
BASE(logic_error)
BASE(runtime_error)
WITH_MESSAGE(domain_error, logic_error(text))
WITH_MESSAGE(invalid_argument, logic_error(text))
WITH_MESSAGE(length_error, logic_error(text))
WITH_MESSAGE(out_of_range, logic_error(text))
WITH_MESSAGE(range_error, runtime_error(text))
WITH_MESSAGE(overflow_error, runtime_error(text))
WITH_MESSAGE(underflow_error, runtime_error(text))

void __throw_out_of_range_fmt(const char *format, ...) {
  char text[256];
  va_list list;
  va_start(list, format);
  vsnprintf(text, sizeof text, format, list);
  __throw_out_of_range(text);
}

regex_error::~regex_error() noexcept {}
void __throw_regex_error(regex_constants::error_type) { end_program("std::regex_error", nullptr); }

void __throw_ios_failure(const char *text) { end_program("std::ios_base::failure", text); }
void __throw_ios_failure(const char *text, int) { __throw_ios_failure(text); }
void __throw_system_error(int number) { end_program("std::system_error", strerror(number)); }

void __glibcxx_assert_fail(const char *file, int line, const char *function, const char *condition) noexcept {
  fprintf(stderr, "%s:%d: %s: Assertion '%s' failed.\n", file, line, function, condition);
  abort();
}

}  // namespace std
