// std::cin, std::cout, std::cerr and std::clog, over the C library's streams.

#include "facets.h"

#include <cstdio>
#include <cstring>
#include <istream>
#include <utility>

namespace {

bool is_synchronised = true;

// It holds nothing, so it keeps its order with printf, and threads may share it.
class Output : public std::streambuf {
  FILE *file_;

  int overflow(int c) override { return c == EOF ? sync() : fputc(c, file_); }
  std::streamsize xsputn(const char *text, std::streamsize count) override { return fwrite(text, 1, count, file_); }
  int sync() override { return fflush(file_); }

 public:
  explicit Output(FILE *file) : file_(file) {}
};

// It takes from `stdin` only what is read, unless the program has said that it need not.
class Input : public std::streambuf {
  char line_[4096];
  int last_ = EOF;

  int underflow() override {
    if (is_synchronised) {
      int next = fgetc(stdin);
      return next == EOF ? EOF : ungetc(next, stdin);
    }
    // The line may hold zeros, so its end is found by what fgets left alone.
    char *end = line_ + sizeof line_;
    if (!fgets(static_cast<char *>(memset(line_, 1, sizeof line_)), sizeof line_, stdin)) return setg(end, end, end), EOF;
    while (*--end) {
    }
    setg(line_, line_, end);
    return traits_type::to_int_type(*line_);
  }

  int uflow() override { return last_ = is_synchronised ? fgetc(stdin) : std::streambuf::uflow(); }
  int pbackfail(int c) override { return gptr() == egptr() ? ungetc(c == EOF ? std::exchange(last_, EOF) : c, stdin) : EOF; }
};

}  // namespace

// They are made before the program's own objects, and never destroyed.
#define STANDARD(Stream, name, symbol) alignas(Stream) char name##_room[sizeof(Stream)] __asm__(symbol)
STANDARD(std::istream, cin, "_ZSt3cin");
STANDARD(std::ostream, cout, "_ZSt4cout");
STANDARD(std::ostream, cerr, "_ZSt4cerr");
STANDARD(std::ostream, clog, "_ZSt4clog");

__attribute__((constructor(90))) static void make_standard_streams() {
  auto out = new (cout_room) std::ostream(new Output(stdout)), errors = new (cerr_room) std::ostream(new Output(stderr));
  new (clog_room) std::ostream(errors->rdbuf());
  (new (cin_room) std::istream(new Input))->tie(out);
  errors->tie(out), errors->setf(std::ios_base::unitbuf);
}

bool std::ios_base::sync_with_stdio(bool is_wanted) { return std::exchange(is_synchronised, is_synchronised && is_wanted); }
