// The trees, what they are told, and what the planner does with their answer.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "model/clues.hpp"
#include "model/planner.hpp"
#include "model/trees.hpp"
#include "warpfit/error.hpp"

namespace warpfit {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Trees, AddTheirLeaves) {
  const Trees trees("a b\n0<1 1<5 10 20 30\n0.5\n");
  const auto value = [&](double a, double b) { return trees(std::vector<Feature>{{"a", a}, {"b", b}}); };
  EXPECT_EQ(value(1, 5), 10.5);
  EXPECT_EQ(value(0, 6), 20.5);
  EXPECT_EQ(value(2, 0), 30.5);
  EXPECT_THAT([&] { (void)trees(std::vector<Feature>({{"b", 0}, {"a", 0}})); },
              ThrowsMessage<Error>(HasSubstr("other features")));
  EXPECT_THAT([] { Trees("a\n0<1 2"); }, ThrowsMessage<Error>(HasSubstr("ends within a tree")));
}

RC_GTEST_PROP(Trees, GiveEachOfManyRowsItsOwnLeaves, ()) {
  const Trees trees("a b\n0<3 1<5 0<1 1 2 4 1<2 8 0<7 16 32\n1<5 100 200\n");
  const auto plainly = [](double a, double b) {
    const int first = a <= 3 ? (b <= 5 ? (a <= 1 ? 1 : 2) : 4) : b <= 2 ? 8 : a <= 7 ? 16 : 32;
    return first + (b <= 5 ? 100 : 200);
  };
  std::array<Trees::Column, 2> columns{};
  const std::size_t rows = *rc::gen::element(1, 2, 33, 64);
  for (Trees::Column& column : columns)
    std::ranges::generate(column, [] { return *rc::gen::resize(100, rc::gen::inRange(0, 10)); });
  const Trees::Column sums = trees(columns, rows);
  for (std::size_t row = 0; row < rows; ++row)
    RC_ASSERT(sums[row] == plainly(columns[0][row], columns[1][row]));
}

TEST(Clues, AreTheWordsOfAName) {
  std::string_view name = "padded depth=8 bits=16-or-32";
  for (const auto& [clue, value] : {Word{"padded", 1}, Word{"depth=", 8}, Word{"bits=16-or-32", 1}}) {
    const Word word = take_word(name);
    EXPECT_EQ(word.clue, clue);
    EXPECT_EQ(word.value, value);
  }
  EXPECT_EQ(name, "");
}

const Work product{
    .blocks = 1000, .warps_per_block = 8, .bytes = 1e7, .gathers = 1e5, .instructions = 1e6, .chain = 3};

std::vector<PricedCandidate> priced(const Profile& profile, const std::vector<std::string>& names) {
  std::vector<PricedCandidate> candidates;
  candidates.reserve(names.size());
  for (const std::string& name : names) candidates.push_back({.name = name, .work = product});
  price(profile, std::vector<Feature>{{"rows", 1e5}, {"entries", 1e6}}, candidates);
  return candidates;
}

TEST(Learned, ScalesTheMappingsAndEnclosesThem) {
  const Profile card = known_gpu_profile();
  const Prediction plain = predict(card, product);
  const Prediction learned = priced(card, {"csr lanes=4"})[0].prediction;
  EXPECT_NE(learned.correction, 1);
  EXPECT_NEAR(learned.middle_us(), plain.middle_us() * learned.correction, 1e-9);
  EXPECT_LE(learned.low_us, learned.mappings_us.front() + 1e-9);
  EXPECT_GE(learned.high_us, learned.mappings_us.back() - 1e-9);
}

TEST(Learned, PricesACandidateAlikeAmongAnyOthers) {
  std::vector<std::string> names(70, "padded depth=8 threads=256 next=late");
  names[3] = names[69] = "csr lanes=4";
  const auto many = priced(known_gpu_profile(), names);
  const double alone = priced(known_gpu_profile(), {"csr lanes=4"})[0].prediction.correction;
  EXPECT_EQ(many[3].prediction.correction, alone);
  EXPECT_EQ(many[69].prediction.correction, alone);
}

TEST(Learned, CorrectsNoneIfOneIsNewToIt) {
  for (const PricedCandidate& each : priced(known_gpu_profile(), {"csr lanes=4", "csr novelty=1"})) {
    EXPECT_EQ(each.prediction.correction, 1);
    EXPECT_GT(each.prediction.high_us, 2 * each.prediction.low_us);
  }
}

TEST(Learned, IsLessSureOfACardThatWasNotMeasured) {
  const auto ratio = [](const Profile& card) {
    const Prediction time = priced(card, {"csr lanes=4"})[0].prediction;
    return time.high_us / time.low_us;
  };
  Profile derived = known_gpu_profile(), older = derived;
  derived.doubt = 1.4;
  older.major = 8;
  EXPECT_GT(ratio(derived), ratio(known_gpu_profile()));
  EXPECT_GT(ratio(older), ratio(known_gpu_profile()));
}

}  // namespace
}  // namespace warpfit
