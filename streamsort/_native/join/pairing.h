// What a join gives for the rows of one key, however they were brought together.
//
// A joined row is a frame. Its data is what the left row carries and then what the right one does,
// with one missing cell in place of a row that is not there. Keys that cannot be trusted give a
// fault in place of a row, so that the error is met wherever in the order that row would have been.
#pragma once

#include <optional>

#include "join/side.h"

namespace streamsort {

struct JoinFault {
  enum class Kind : uint8_t { spellings, marker, repeat };

  // The first byte of its frame's data, which is no cell's.
  static constexpr char kMark = '\xff';
  static JoinFault in(const Frame& frame);

  struct Witness {
    bool is_right;
    uint64_t arrival;
    View spelling;
  };

  Kind kind;
  size_t key;  // the column that is to blame, unless it is a repeat
  std::vector<Witness> rows;
};

// The rows of each side that found no partner.
struct Unmatched {
  size_t left = 0;
  size_t right = 0;
};

struct Pairing {
  enum class Kind { inner, left, right, full, semi, anti, diff };
  // What joined rows get for a key, if they are to be sorted again.
  enum class SortKey { none, key, arrival };

  // Two cells that a diff compares. A column may be on only one side.
  using Compared = std::pair<std::optional<size_t>, std::optional<size_t>>;

  bool only_filters() const { return kind == Kind::semi || kind == Kind::anti; }
  bool pairs_all() const { return !only_filters() && kind != Kind::diff; }
  bool keeps_left() const { return kind == Kind::left || kind == Kind::anti || keeps_both(); }
  bool keeps_right() const { return (kind == Kind::right || keeps_both()) && is_left_whole; }

  // Whether a right row can matter, after so many with its key have. Some joins need only two.
  bool needs(SideRow first, size_t count, SideRow row) const {
    return pairs_all() || (count == 1 && (kind == Kind::diff || !first.is_spelt_like(row)));
  }

  // Adds a left row with each of its partners from `next` on, while the block is under `size`.
  // False if it has to be called again.
  template <class Partners>
  [[gnu::always_inline]] bool add_left(SideRow left, const Partners& partners, size_t& next,
                                       size_t size, Block& out, Unmatched& unmatched) const {
    if (partners.size() == 0) {
      ++unmatched.left;
      if (keeps_left()) add(&left, nullptr, out);
      return true;
    }
    for (; next < partners.size(); ++next) {
      if (out.weight() >= size) return false;
      const SideRow right(partners[next]);
      if (left.has_marker() || !left.is_spelt_like(right)) [[unlikely]] {
        add_doubt(left, right, out);
        break;
      }
      if (pairs_all()) {
        add(&left, &right, out);
      } else if (kind == Kind::semi && next + 1 == partners.size()) {
        add(&left, nullptr, out);
      } else if (kind == Kind::diff && next + 1 == partners.size()) {
        add_if_changed(left, SideRow(partners[0]), right, out);
      }
    }
    next = 0;
    return true;
  }

  // Either may be null.
  [[gnu::always_inline]] void add(const SideRow* left, const SideRow* right, Block& out) const {
    const PaddedView first = carried_by(left);
    const PaddedView second = only_filters() ? PaddedView() : carried_by(right);
    if (sort_key == SortKey::none) [[likely]] {
      copy_padded(copy_padded(out.add_unkeyed(first.size() + second.size()), first), second);
      return;
    }
    Bytes& frame = out.open_frame();
    append_sort_key(left ? *left : *right, frame);
    const size_t key_end = frame.size();
    copy_padded(copy_padded(frame.extend(first.size() + second.size()), first), second);
    out.close_frame(key_end);
  }

  // Two rows of one side have one key, which a diff cannot allow.
  void add_repeat(SideRow first, SideRow second, Block& out) const;

  Kind kind;
  SortKey sort_key = SortKey::none;
  DecimalMark decimal_mark = DecimalMark::unstated;
  std::vector<Compared> compared = {};
  bool has_types = false;     // on both sides, so that an empty string is not what is missing
  bool is_left_whole = true;  // or else no right row is known to have no partner

 private:
  bool keeps_both() const { return kind == Kind::full || kind == Kind::diff; }

  [[gnu::always_inline]] static PaddedView carried_by(const SideRow* row) {
    static constexpr char kMissingCell[2 + kPadding] = {static_cast<char>(Cell::Type::missing)};
    return row ? row->carried() : PaddedView::of_padded_memory(kMissingCell, 2);
  }

  void append_sort_key(SideRow row, Bytes& out) const;
  void add_if_changed(SideRow left, SideRow first, SideRow last, Block& out) const;
  bool differ(SideRow left, SideRow right) const;
  void add_doubt(SideRow one, SideRow other, Block& out) const;
  void add_fault(JoinFault::Kind fault, SideRow one, SideRow other, size_t key, Cell one_spelling,
                 Cell other_spelling, Block& out) const;
};

}  // namespace streamsort
