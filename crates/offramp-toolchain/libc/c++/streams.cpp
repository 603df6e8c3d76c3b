// The parts of streams that are no templates.

#include "facets.h"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <limits>
#include <utility>

namespace std {

// Before C++17 a program may need the addresses of these.
const ios_base::fmtflags ios_base::boolalpha, ios_base::dec, ios_base::fixed, ios_base::hex, ios_base::internal,
    ios_base::left, ios_base::oct, ios_base::right, ios_base::scientific, ios_base::showbase, ios_base::showpoint,
    ios_base::showpos, ios_base::skipws, ios_base::unitbuf, ios_base::uppercase, ios_base::adjustfield,
    ios_base::basefield, ios_base::floatfield;
const ios_base::iostate ios_base::badbit, ios_base::eofbit, ios_base::failbit, ios_base::goodbit;
const ios_base::openmode ios_base::app, ios_base::ate, ios_base::binary, ios_base::in, ios_base::out, ios_base::trunc;
const ios_base::seekdir ios_base::beg, ios_base::cur, ios_base::end;

ios_base::ios_base() noexcept
    : _M_precision(), _M_width(), _M_flags(), _M_exception(), _M_streambuf_state(), _M_callbacks(),
      _M_word_size(_S_local_word_size), _M_word(_M_local_word) {}

ios_base::~ios_base() {
  _M_call_callbacks(erase_event);
  _M_dispose_callbacks();
  if (_M_word != _M_local_word) delete[] _M_word;
}

void ios_base::_M_init() noexcept { _M_precision = 6, _M_width = 0, _M_flags = skipws | dec, _M_ios_locale = locale(); }

locale ios_base::imbue(const locale &next) noexcept {
  locale old = exchange(_M_ios_locale, next);
  return _M_call_callbacks(imbue_event), old;
}

void ios_base::_M_swap(ios_base &other) noexcept {
  swap(_M_precision, other._M_precision), swap(_M_width, other._M_width), swap(_M_flags, other._M_flags);
  swap(_M_exception, other._M_exception), swap(_M_streambuf_state, other._M_streambuf_state);
  swap(_M_callbacks, other._M_callbacks), swap(_M_ios_locale, other._M_ios_locale);
  swap(_M_local_word, other._M_local_word), swap(_M_word, other._M_word), swap(_M_word_size, other._M_word_size);
  if (_M_word == other._M_local_word) _M_word = _M_local_word;
  if (other._M_word == _M_local_word) other._M_word = other._M_local_word;
}

// The stream that is moved from keeps its format and its state.
void ios_base::_M_move(ios_base &other) noexcept {
  _M_swap(other);
  other._M_precision = _M_precision, other._M_width = _M_width, other._M_flags = _M_flags;
  other._M_exception = _M_exception, other._M_streambuf_state = _M_streambuf_state, other._M_ios_locale = _M_ios_locale;
}

int ios_base::xalloc() noexcept {
  // The library keeps the first four for itself.
  static int count = 4;
  return __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
}

ios_base::_Words &ios_base::_M_grow_words(int index, bool) {
  if (index < 0) return _M_streambuf_state |= badbit, _M_word_zero = {};
  _Words *old = exchange(_M_word, new _Words[index + 1l]);
  copy_n(old, exchange(_M_word_size, index + 1), _M_word);
  if (old != _M_local_word) delete[] old;
  return _M_word[index];
}

void ios_base::register_callback(event_callback function, int index) { _M_callbacks = new _Callback_list(function, index, _M_callbacks); }

void ios_base::_M_call_callbacks(event event) noexcept {
  for (auto callback = _M_callbacks; callback; callback = callback->_M_next) callback->_M_fn(event, *this, callback->_M_index);
}

void ios_base::_M_dispose_callbacks() noexcept {
  while (_M_callbacks && _M_callbacks->_M_remove_reference() == 0) delete exchange(_M_callbacks, _M_callbacks->_M_next);
  _M_callbacks = nullptr;
}

// Reading. The headers leave these to the library for `char`.

namespace {

constexpr streamsize UNLIMITED = numeric_limits<streamsize>::max();

// Hands `keep` at most that many characters, up to one that `is_end`. Returns the next, which stays.
template <class IsEnd, class Keep> int take(istream &in, streamsize most, streamsize &count, IsEnd is_end, Keep keep) {
  int next = in.rdbuf()->sgetc();
  for (; count < most && next != EOF && !is_end(next); next = in.rdbuf()->snextc()) keep(next), count++;
  return next;
}

istream &conclude(istream &in, int next, bool has_failed) {
  in.setstate((next == EOF ? ios_base::eofbit : ios_base::goodbit) | (has_failed ? ios_base::failbit : ios_base::goodbit));
  return in;
}

// Takes the delimiter too, and counts it.
template <class Keep> int take_line(istream &in, streamsize most, streamsize &count, int delimiter, Keep keep) {
  int next = take(in, most, count, [&](int c) { return c == delimiter; }, keep);
  if (next == delimiter && next != EOF) in.rdbuf()->sbumpc(), count++;
  return next;
}

template <class Keep> istream &take_word(istream &in, streamsize most, Keep keep) {
  auto &classes = use_facet<ctype<char>>(in._M_getloc());
  streamsize count = 0;
  int next = take(in, most, count, [&](char c) { return classes.is(ctype_base::space, c); }, keep);
  in.width(0);
  return conclude(in, next, count == 0);
}

}  // namespace

template <> istream &istream::getline(char *text, streamsize room, char delimiter) {
  _M_gcount = 0;
  int end = traits_type::to_int_type(delimiter), next = end;
  if (sentry(*this, true)) next = take_line(*this, room - 1, _M_gcount, end, [&](char c) { *text++ = c; });
  if (room > 0) *text = 0;
  return conclude(*this, next, _M_gcount == 0 || (next != EOF && next != end));
}

template <> istream &istream::ignore(streamsize most, int delimiter) {
  _M_gcount = 0;
  if (!sentry(*this, true)) return *this;
  // It must not wait for a character that it is not going to take.
  int last = 0;
  while (_M_gcount < most && (last = rdbuf()->sbumpc()) != EOF && (_M_gcount++, last != delimiter)) {
  }
  return conclude(*this, last, false);
}

template <> istream &istream::ignore(streamsize most) { return ignore(most, EOF); }

template <> istream &getline(istream &in, string &line, char delimiter) {
  if (!istream::sentry(in, true)) return in;
  line.clear();
  streamsize count = 0;
  int next = take_line(in, UNLIMITED, count, char_traits<char>::to_int_type(delimiter), [&](char c) { line += c; });
  return conclude(in, next, count == 0);
}

template <> istream &operator>>(istream &in, string &word) {
  if (!istream::sentry(in)) return in;
  word.clear();
  return take_word(in, in.width() > 0 ? in.width() : UNLIMITED, [&](char c) { word += c; });
}

void __istream_extract(istream &in, char *text, streamsize room) {
  if (!istream::sentry(in)) return;
  take_word(in, (in.width() > 0 ? min(in.width(), room) : room) - 1, [&](char c) { *text++ = c; });
  *text = 0;
}

template <> streamsize __copy_streambufs_eof(streambuf *from, streambuf *to, bool &has_ended) {
  streamsize count = 0;
  for (int next; !(has_ended = (next = from->sgetc()) == EOF);) {
    streamsize waiting = min<streamsize>(from->egptr() - from->gptr(), numeric_limits<int>::max());
    streamsize written = waiting ? to->sputn(from->gptr(), waiting) : to->sputc(next) != EOF;
    count += written;
    if (waiting) from->gbump(written);
    else if (written) from->sbumpc();
    if (written < max<streamsize>(waiting, 1)) break;
  }
  return count;
}

// Files.

using File = __basic_file<char>;

File::__basic_file(__c_lock *) noexcept : _M_cfile(), _M_cfile_created() {}
File::~__basic_file() { close(); }

File *File::open(const char *path, ios_base::openmode mode, int) {
  bool reads = mode & ios_base::in, writes = mode & ios_base::out, appends = mode & ios_base::app, empties = mode & ios_base::trunc;
  if (is_open() || !(reads || writes || appends) || (empties && (appends || !writes))) return nullptr;
  const char how[] = {appends ? 'a' : reads && !empties ? 'r' : 'w', reads && (writes || appends) ? '+' : '\0', 0};
  return (_M_cfile = fopen(path, how)) ? this : nullptr;
}

File *File::close() { return is_open() && fclose(exchange(_M_cfile, nullptr)) == 0 ? this : nullptr; }
bool File::is_open() const noexcept { return _M_cfile; }
FILE *File::file() noexcept { return _M_cfile; }
int File::sync() { return fflush(_M_cfile); }
streamsize File::showmanyc() { return 0; }

// The stream has its own buffer, so this comes when the data must reach the file.
streamsize File::xsputn(const char *data, streamsize count) {
  streamsize written = fwrite(data, 1, count, _M_cfile);
  return sync() == 0 ? written : 0;
}

streamsize File::xsputn_2(const char *first, streamsize first_count, const char *second, streamsize second_count) {
  streamsize written = fwrite(first, 1, first_count, _M_cfile);
  return written < first_count ? written : written + xsputn(second, second_count);
}

// A file may grow after its end was met.
streamsize File::xsgetn(char *data, streamsize count) { return clearerr(_M_cfile), fread(data, 1, count, _M_cfile); }
streamoff File::seekoff(streamoff offset, ios_base::seekdir from) noexcept { return fseek(_M_cfile, offset, from) ? -1 : ftell(_M_cfile); }

}  // namespace std
