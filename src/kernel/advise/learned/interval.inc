// By tools/train.py, from 20427 times of 727 cases on: NVIDIA H100 80GB HBM3, NVIDIA H200.
constexpr double knee = 0.1;
constexpr std::size_t leaders = 5;
constexpr double half_width = 0.39;  // Holds 86% of the times left out.
