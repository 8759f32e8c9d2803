// GNU's -V: words and numbers in turn, first without a suffix like `.tar.gz` and then with it.
#include "keys/collation.h"
#include "keys/numerals.h"

namespace streamsort {
namespace {

// Some file names come before all others.
enum Kind : uint8_t { kEmpty, kDot, kDotDot, kHidden, kOrdinary };
// Within a word: a tilde, then the word's end, then letters, then everything else.
enum Mark : uint8_t { kTilde = 1, kEndOfWord = 2, kPunctuation = 0xff };

Kind kind_of(View text) {
  if (text.empty()) return kEmpty;
  if (text == ".") return kDot;
  if (text == "..") return kDotDot;
  return text[0] == '.' ? kHidden : kOrdinary;
}

View without_suffix(View text) {
  const auto starts_word = [](char c) { return is_letter(c) || c == '~'; };
  size_t end = text.size();
  for (size_t at = end; at--;) {
    if (text[at] == '.' && at + 1 < end && starts_word(text[at + 1])) {
      end = at;
    } else if (!starts_word(text[at]) && !is_digit(text[at])) {
      break;
    }
  }
  return text.substr(0, end);
}

void append_word(View word, Bytes& out) {
  for (const char c : word) {
    if (c == '~') {
      out.push(kTilde);
    } else {
      if (!is_letter(c)) out.push(kPunctuation);
      out.push(c);
    }
  }
  out.push(kEndOfWord);
}

void append_words_and_numbers(View text, Bytes& out) {
  do {
    append_word(take_while(text, [](char c) { return !is_digit(c); }), out);
    take_while(text, is_zero);
    const View digits = take_while(text, is_digit);
    append_digit_count(digits.size(), out);
    out.append(digits);
  } while (!text.empty());
  out.push(kEndOfWord);
}

void append(PaddedView text, uint64_t /*seed*/, Bytes& out) {
  out.push(kind_of(text));
  append_words_and_numbers(without_suffix(text), out);
  append_words_and_numbers(text, out);
}

}  // namespace

const Collation kVersion = {
    .name = "version",
    .append = append,
    .letter = "V",
    .option = "version-sort",
    .help = "compare version numbers",
};

}  // namespace streamsort
