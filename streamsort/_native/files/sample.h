// What the lines of some joined files are like, judged from a few small stretches all over them.
#pragma once

#include "files/joined_files.h"
#include "sort/encoder.h"

namespace streamsort {

struct LineSample {
  double lines_per_byte = 0;
  double mean_length = 0;  // which says more than that, where lines are very long
  // What one byte of the files takes in a map buffer.
  double room_per_byte = 0;
  double least_room_per_byte = 0;  // in any one of the stretches
  // Whether so many keys start alike that their proxies would settle little.
  bool mostly_ties = false;
};

LineSample sample_lines(const JoinedFiles& files, const Encoder& encoder);

}  // namespace streamsort
