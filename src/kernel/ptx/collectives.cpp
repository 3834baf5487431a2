// Operations across the 32 lanes of a warp.
#include "kernel/ptx/execute.hpp"

namespace warpfit::ptx {
namespace {

void shuffle(const Lanes& lanes, int lane) {
  const int b = static_cast<int>(lanes.in[1][lane] % 32);
  const int segment = static_cast<int>((lanes.in[2][lane] >> 8) % 32);
  const int bound = (lane & segment) | (static_cast<int>(lanes.in[2][lane] % 32) & ~segment);
  const Mode mode = lanes.instruction.mode;
  const int from = mode == Mode::up     ? lane - b
                   : mode == Mode::down ? lane + b
                   : mode == Mode::bfly ? lane ^ b
                                        : (lane & segment) | (b & ~segment);
  const bool is_valid = mode == Mode::up ? from >= bound : from <= bound;
  lanes.out[0][lane] = lanes.in[0][is_valid ? from : lane];
  lanes.out[1][lane] = is_valid;
}

void poll(const Lanes& lanes, int lane) {
  const Instruction& instruction = lanes.instruction;
  const Mask members = lanes.mask & lanes.in[1][lane];
  const std::uint64_t wanted = instruction.op == Op::vote ? 1 : lanes.in[0][lane];
  Mask agree = 0;
  for_each_lane(members, [&](int other) { agree |= Mask{lanes.in[0][other] == wanted} << other; });
  const bool all = agree == members;
  std::uint64_t& result = lanes.out[0][lane];
  if (instruction.op == Op::match) {
    result = all || instruction.mode == Mode::any ? agree : 0;
    lanes.out[1][lane] = all;
  } else if (instruction.mode == Mode::ballot) {
    result = agree;
  } else {
    result =
        instruction.mode == Mode::any ? agree != 0 : all || (instruction.mode == Mode::uni && agree == 0);
  }
}

void reduce(const Lanes& lanes, int lane) {
  std::uint64_t total = lanes.in[0][lane];
  for_each_lane(lanes.mask & lanes.in[1][lane] & ~(Mask{1} << lane), [&](int other) {
    total = combine(lanes.instruction.mode, lanes.instruction.type, total, lanes.in[0][other]);
  });
  lanes.out[0][lane] = total;
}

}  // namespace

bool compute_collective(const Lanes& lanes) {
  if (lanes.count != 32) return false;
  const Op op = lanes.instruction.op;
  for_each_lane(lanes.mask, [&](int lane) {
    if (op == Op::shfl) shuffle(lanes, lane);
    if (op == Op::vote || op == Op::match) poll(lanes, lane);
    if (op == Op::redux) reduce(lanes, lane);
    if (op == Op::activemask) lanes.out[0][lane] = lanes.mask;
  });
  return true;
}

}  // namespace warpfit::ptx
