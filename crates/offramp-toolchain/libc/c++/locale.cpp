// The "C" locale, with the facets that streams of `char` use. A program may add its own.
//
// Locales are few and small, so neither they nor their facets are ever freed.

#include "facets.h"

#include <algorithm>
#include <cctype>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <locale>
#include <utility>

// The headers switch to the "C" locale around each call of vsnprintf.
extern "C" locale_t __uselocale(locale_t) noexcept { return nullptr; }

namespace std {

enum { MOST_FACETS = 32 };

locale::_Impl::_Impl(size_t) noexcept
    : _M_facets(new const facet *[MOST_FACETS]()),
      _M_facets_size(MOST_FACETS),
      _M_caches(new const facet *[MOST_FACETS]()),
      _M_names(new char *[1]()) {}

locale::_Impl::_Impl(const _Impl &other, size_t) : _Impl(size_t(1)) { copy_n(other._M_facets, +MOST_FACETS, _M_facets); }
locale::_Impl::~_Impl() noexcept {}
void locale::_Impl::_M_install_cache(const facet *cache, size_t index) { _M_caches[index] = cache; }

void locale::_Impl::_M_install_facet(const id *kind, const facet *facet) {
  if (facet) _M_facets[kind->_M_id()] = facet;
}

size_t locale::id::_M_id() const noexcept {
  static size_t count;
  if (!_M_index) {
    size_t none = 0, fresh = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
    if (fresh > MOST_FACETS) __throw_length_error("too many kinds of facet");
    __atomic_compare_exchange_n(&_M_index, &none, fresh, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  }
  return _M_index - 1;
}

// Both are set before the program's own constructors run.
static locale::_Impl *classic_locale, *global_locale;

locale::locale() noexcept : _M_impl(global_locale) {}
locale::locale(const locale &other) noexcept : _M_impl(other._M_impl) {}
locale::locale(_Impl *facets) noexcept : _M_impl(facets) {}
locale::~locale() noexcept {}

locale::locale(const char *name) : _M_impl(classic_locale) {
  if (*name && strcmp(name, "C") && strcmp(name, "POSIX")) __throw_runtime_error("the device has no locale but \"C\"");
}

const locale &locale::operator=(const locale &other) noexcept { return _M_impl = other._M_impl, *this; }
bool locale::operator==(const locale &other) const noexcept { return _M_impl == other._M_impl; }
string locale::name() const { return _M_impl == classic_locale ? "C" : "*"; }
const locale &locale::classic() { return reinterpret_cast<locale &>(classic_locale); }
locale locale::global(const locale &next) { return locale(exchange(global_locale, next._M_impl)); }

locale::facet::~facet() {}
__c_locale locale::facet::_S_get_c_locale() { return nullptr; }
const char *locale::facet::_S_get_c_name() noexcept { return "C"; }
void locale::facet::_S_destroy_c_locale(__c_locale &) {}

// Classes of characters.

locale::id ctype<char>::id;
const size_t ctype<char>::table_size;
static ctype_base::mask classes[ctype<char>::table_size];

const ctype_base::mask *ctype<char>::classic_table() noexcept { return classes; }

ctype<char>::ctype(const mask *table, bool, size_t references)
    : facet(references), _M_table(table ? table : classes), _M_widen_ok(0), _M_narrow(), _M_narrow_ok(0) {}
ctype<char>::~ctype() {}

char ctype<char>::do_toupper(char c) const { return ::toupper(c); }
char ctype<char>::do_tolower(char c) const { return ::tolower(c); }
const char *ctype<char>::do_toupper(char *first, const char *end) const { return transform<const char *>(first, end, first, ::toupper); }
const char *ctype<char>::do_tolower(char *first, const char *end) const { return transform<const char *>(first, end, first, ::tolower); }

// The value 2 tells the headers that the table is filled, and may change characters.
void ctype<char>::_M_widen_init() const {
  for (size_t c = 0; c < table_size; c++) _M_widen[c] = do_widen(c);
  _M_widen_ok = 2;
}

void ctype<char>::_M_narrow_init() const { _M_narrow_ok = 2; }

// The conversion that changes nothing.

using Unchanged = codecvt<char, char, mbstate_t>;

locale::id Unchanged::id;
Unchanged::codecvt(size_t references) : __codecvt_abstract_base(references) {}
Unchanged::~codecvt() {}

#define CONVERTS(name)                                                                                     \
  codecvt_base::result Unchanged::name(mbstate_t &, const char *from, const char *, const char *&from_next, \
                                       char *to, char *, char *&to_next) const {                           \
    return from_next = from, to_next = to, noconv;                                                         \
  }
CONVERTS(do_in)
CONVERTS(do_out)

codecvt_base::result Unchanged::do_unshift(mbstate_t &, char *to, char *, char *&next) const { return next = to, noconv; }
int Unchanged::do_length(mbstate_t &, const char *from, const char *end, size_t most) const { return min<size_t>(most, end - from); }
int Unchanged::do_encoding() const noexcept { return 1; }
int Unchanged::do_max_length() const noexcept { return 1; }
bool Unchanged::do_always_noconv() const noexcept { return true; }

// Numbers.

const char *__num_base::_S_atoms_in = "-+xX0123456789abcdefABCDEF";
const char *__num_base::_S_atoms_out = "-+xX0123456789abcdef0123456789ABCDEF";

template <> numpunct<char>::~numpunct() { delete _M_data; }

template <> void numpunct<char>::_M_initialize_numpunct(__c_locale) {
  if (!_M_data) _M_data = new __numpunct_cache<char>;
  _M_data->_M_decimal_point = '.', _M_data->_M_thousands_sep = ',', _M_data->_M_grouping = "";
  _M_data->_M_truename = "true", _M_data->_M_falsename = "false";
}

void __num_base::_S_format_float(const ios_base &stream, char *format, char modifier) noexcept {
  ios_base::fmtflags flags = stream.flags(), style = flags & ios_base::floatfield;
  char kind = style == ios_base::fixed ? 'f' : style == ios_base::scientific ? 'e' : style ? 'a' : 'g';
  *format++ = '%';
  if (flags & ios_base::showpos) *format++ = '+';
  if (flags & ios_base::showpoint) *format++ = '#';
  if (kind != 'a') *format++ = '.', *format++ = '*';
  if (modifier) *format++ = modifier;
  *format++ = flags & ios_base::uppercase && kind != 'f' ? ::toupper(kind) : kind;
  *format = 0;
}

// `found` has the size of each group from the left, and `rule` from the right. The first may be short.
bool __verify_grouping(const char *rule, size_t rules, const string &found) noexcept {
  auto wanted = [&](size_t group) { return rule[min(found.size() - 1 - group, rules - 1)]; };
  for (size_t group = 1; group < found.size(); group++)
    if (found[group] != wanted(group)) return false;
  return wanted(0) <= 0 || wanted(0) == CHAR_MAX || found[0] <= wanted(0);
}

#define READS(Real, read)                                                                                        \
  template <> void __convert_to_v(const char *text, Real &value, ios_base::iostate &state, const __c_locale &) noexcept { \
    char *end;                                                                                                   \
    value = read(text, &end);                                                                                    \
    if (end == text || *end) value = 0, state = ios_base::failbit;                                               \
    if (isinf(value)) value = (value < 0 ? -1 : 1) * numeric_limits<Real>::max(), state = ios_base::failbit;     \
  }
READS(float, strtof)
READS(double, strtod)
READS(long double, strtold)

// The order of strings, for <regex>.

template <> int collate<char>::_M_compare(const char *a, const char *b) const noexcept { return clamp(strcmp(a, b), -1, 1); }
template <> size_t collate<char>::_M_transform(char *to, const char *from, size_t room) const noexcept { return strxfrm(to, from, room); }

// Dates, for std::put_time.

template <> void __timepunct<char>::_M_initialize_timepunct(__c_locale) {}

template <> void __timepunct<char>::_M_put(char *text, size_t room, const char *format, const tm *parts) const noexcept {
  if (!strftime(text, room, format, parts)) *text = 0;
}

__attribute__((constructor(80))) static void make_classic_locale() {
  for (int c = 0; c < 128; c++) {
#define CLASS(name) (::is##name(c) ? _IS##name : 0)
    classes[c] = CLASS(upper) | CLASS(lower) | CLASS(alpha) | CLASS(digit) | CLASS(xdigit) | CLASS(space) |
                 CLASS(print) | CLASS(graph) | CLASS(blank) | CLASS(cntrl) | CLASS(punct) | CLASS(alnum);
  }
  auto facets = global_locale = classic_locale = new locale::_Impl(size_t(1));
  facets->_M_init_facet(new ctype<char>);
  facets->_M_init_facet(new Unchanged);
  facets->_M_init_facet(new std::collate<char>);
  facets->_M_init_facet(new numpunct<char>);
  facets->_M_init_facet(new num_get<char>);
  facets->_M_init_facet(new num_put<char>);
  facets->_M_init_facet(new __timepunct<char>);
  facets->_M_init_facet(new time_put<char>);
  // These fill tables at their first use, for which threads would race.
  use_facet<ctype<char>>(locale::classic())._M_widen_init();
  __use_cache<__numpunct_cache<char>>()(locale::classic());
}

}  // namespace std
