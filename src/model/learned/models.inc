constexpr int trained_major = 9;
constexpr std::array<Text, 0> texts{};
