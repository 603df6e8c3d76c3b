// getopt and getopt_long. As on the host, operands may come between the options, and end up last.
#pragma once

#include <getopt.h>

#include "common.h"

PUBLIC char *optarg;
PUBLIC int optind = 1, opterr = 1, optopt = '?';

// What is left of a word such as `-abc`, and how many operands lie just before `optind`.
static char *letters;
static int passed;

static bool is_option(const char *word) { return word[0] == '-' && word[1]; }

// Takes the word at `optind`, and moves it before the operands that were passed.
static char *take_word(char **words) {
  char *word = words[optind], **first = words + optind++ - passed;
  memmove(first + 1, first, passed * sizeof *words);
  return *first = word;
}

#define COMPLAIN(format, ...) (opterr && *known != ':' ? fprintf(stderr, "%s: " format "\n", *words, __VA_ARGS__) : 0)

static int take_long(int count, char **words, const char *known, const struct option *options, int *index) {
  char *name = take_word(words) + 2;
  size_t length = strcspn(name, "=");
  const struct option *found = NULL;
  int matches = 0;
  for (const struct option *next = options; next->name && !(found && !found->name[length]); next++)
    if (strncmp(next->name, name, length) == 0) found = next, matches = found->name[length] ? matches + 1 : 1;
  if (matches != 1) {
    matches ? COMPLAIN("option '--%s' is ambiguous", name) : COMPLAIN("unrecognized option '--%s'", name);
    return optopt = 0, '?';
  }
  if (name[length] && !found->has_arg)
    return COMPLAIN("option '--%s' doesn't allow an argument", found->name), optopt = found->val, '?';
  if (name[length]) {
    optarg = name + length + 1;
  } else if (found->has_arg == required_argument) {
    if (optind == count)
      return COMPLAIN("option '--%s' requires an argument", found->name), optopt = found->val, *known == ':' ? ':' : '?';
    optarg = take_word(words);
  }
  if (index) *index = found - options;
  return found->flag ? *found->flag = found->val, 0 : found->val;
}

static int take_letter(int count, char **words, const char *known) {
  char letter = *letters++, *rest = *letters ? letters : NULL;
  const char *found = letter == ':' ? NULL : strchr(known, letter);
  bool has_argument = found && found[1] == ':';
  if (!rest || has_argument) letters = NULL, take_word(words);
  if (!found) return COMPLAIN("invalid option -- '%c'", letter), optopt = letter, '?';
  if (!has_argument || (optarg = rest) || found[2] == ':') return letter;
  if (optind < count) return optarg = take_word(words), letter;
  return COMPLAIN("option requires an argument -- '%c'", letter), optopt = letter, *known == ':' ? ':' : '?';
}

PUBLIC int getopt_long(int count, char *const *arguments, const char *known, const struct option *options, int *index) {
  char **words = (char **)arguments, order = *known == '+' || *known == '-' ? *known++ : 0;
  if (optind == 0) optind = 1, letters = NULL;
  if (optind == 1) passed = 0;
  optarg = NULL;
  if (letters) return take_letter(count, words, known);
  while (!order && optind < count && !is_option(words[optind])) optind++, passed++;
  if (optind < count && is_option(words[optind])) {
    if (strcmp(words[optind], "--") != 0) {
      if (options && words[optind][1] == '-') return take_long(count, words, known, options, index);
      return letters = words[optind] + 1, take_letter(count, words, known);
    }
    take_word(words);
  } else if (optind < count && order == '-') {
    return optarg = take_word(words), 1;
  }
  optind -= passed, passed = 0;
  return -1;
}

PUBLIC int getopt(int count, char *const *arguments, const char *known) {
  return getopt_long(count, arguments, known, NULL, NULL);
}
