// A tag: the key of a later sort, which a frame carries through an earlier one. It lies between the
// frame's key and its data, where nothing else looks.
//
//   tag:  a group of columns, the row's arrival, and how the columns were spelt
//
// The later sort is by the first two, and a tag may lack either.
#pragma once

#include <span>

#include "base/block.h"
#include "columns/column.h"

namespace streamsort {

struct Tag {
  // Rows with one text are in one group, whatever type JSON gave it.
  void append(std::span<const Column> columns, std::span<const Value> values, uint64_t arrival,
              Bytes& out, Bytes& scratch) const;
  // The same rows, with their tags for keys.
  Block as_keys(const Block& block) const;

  struct Group {
    std::string key;
    std::vector<std::string> spellings;  // in its first row
    Block rows;
  };
  // Cuts a block that is sorted by those keys.
  std::vector<Group> groups_in(const Block& block) const;

  size_t column_count = 0;
  bool has_arrival = false;
};

}  // namespace streamsort
