#include <omp.h>

#include <thread>

#include "calibration/support.hpp"
#include "model/cards.hpp"
#include "model/choices.hpp"
#include "model/probes.hpp"
#include "model/store.hpp"

namespace warpfit::test {
namespace {

const fs::path samples = WARPFIT_SAMPLES;

/// The sample, with one field changed or added and a checksum that matches.
std::string sample_with(const char* file, const std::string& name, const std::string& value) {
  store::Fields fields = store::parse(store::contents(samples / file), "profile", file);
  std::erase_if(fields, [&](const auto& field) { return field.first == name; });
  if (!value.empty()) fields.emplace_back(name, value);
  return store::text_of("profile", fields);
}

Profile h100() { return DeviceProfile::of_card("h100").record().profile; }

class Profiles : public WithStore {
 protected:
  void SetUp() override {
    if (!fs::exists(samples)) GTEST_SKIP() << "the samples are not at " << samples;
  }

  [[nodiscard]] fs::path h100_path() const {
    return home_ / "profiles/cuda-nvidia-h100-80gb-hbm3-132.profile";
  }

  void expect_passed_over(const std::string& text, const std::string& cause) {
    put(h100_path(), text);
    for (int turn = 0; turn < 2; ++turn) {
      const ProfileRecord record = stored_or(h100());
      EXPECT_EQ(record.profile.launch_us, h100().launch_us);
      EXPECT_THAT(record.warning, HasSubstr(cause));
      EXPECT_THAT(record.profile.source,
                  testing::AllOf(HasSubstr("was not used"), HasSubstr(h100_path()), HasSubstr(cause)));
    }
  }
};

// The samples stand for files that users hold. They are never edited: a new version adds its own.
TEST_F(Profiles, FilesOfVersionOneOpen) {
  const Profile card = read_profile(samples / "cuda-1.profile").profile;
  EXPECT_EQ(card.device, "NVIDIA H100 80GB HBM3");
  EXPECT_EQ(card.backend, Backend::cuda);
  EXPECT_EQ(card.shared_bytes_per_block, 227 * 1024);
  EXPECT_EQ(card.memory_bytes_per_us, 3e6);
  EXPECT_EQ(card.grid_barrier_us, 1.125);
  EXPECT_EQ(card.doubt, 1);
  EXPECT_THAT(card.source, StartsWith("calibrated on 2027-01-04"));

  const ProfileRecord host = read_profile(samples / "cpu-1.profile");
  EXPECT_EQ(host.thread_bytes_per_us, 10e3);
  EXPECT_EQ(host.profile.wake_us, 1);
  EXPECT_THAT(host.profile.source, HasSubstr("unsteady"));
  EXPECT_GT(host.profile.doubt, calibrated_cpu_doubt);

  const std::string shape = "sample; Sample card; Sample processor; runs=0; candidate=; rows=1024";
  const Choice choice = parse_choice(store::contents(samples / "1.choice"), shape);
  ASSERT_EQ(choice.size(), 2);
  EXPECT_EQ(choice[0].name, "padded depth=4 threads=256 next=early");
  EXPECT_EQ(choice[1].us, 3.25);
  EXPECT_TRUE(parse_choice(store::contents(samples / "1.choice"), "another").empty());
}

TEST_F(Profiles, AFieldFromALaterReleaseIsPassedOver) {
  EXPECT_EQ(parse_profile(sample_with("cuda-1.profile", "atomics_per_us", "7"), "p").profile.launch_us, 0.75);
}

TEST_F(Profiles, AnyChangedByteAndAnyCutIsRefused) {
  const std::string whole = store::contents(samples / "cuda-1.profile");
  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string changed = whole;
    changed[place] ^= 1;
    EXPECT_THROW(parse_profile(changed, "p"), InputError) << place;
    EXPECT_THROW(parse_profile(whole.substr(0, place), "p"), InputError) << place;
  }
}

TEST_F(Profiles, AStoredOneIsReadOnceAndKeepsTheCardsOwnLimits) {
  put(h100_path(), sample_with("cuda-1.profile", "shared_bytes_per_block", "999999"));
  const Profile stored = stored_or(h100()).profile;
  EXPECT_EQ(stored.launch_us, 0.75);
  EXPECT_EQ(stored.shared_bytes_per_block, 227 * 1024);
  EXPECT_THAT(stored.source, HasSubstr(h100_path()));
  fs::remove(h100_path());
  EXPECT_EQ(stored_or(h100()).profile.launch_us, 0.75);
  EXPECT_THAT(stored_or(DeviceProfile::of_card("a100").record().profile).profile.source,
              StartsWith("not measured"));
}

TEST_F(Profiles, OneThatCannotBeUsedIsNamedWithItsCause) {
  expect_passed_over("", "is not a warpfit profile");
  expect_passed_over(store::contents(samples / "cuda-1.profile").substr(0, 300), "is damaged");
  expect_passed_over("warpfit profile 2\nanything", "from a later warpfit");
  expect_passed_over(sample_with("cuda-1.profile", "device", "NVIDIA H200"), "another device, NVIDIA H200");
  expect_passed_over(sample_with("cuda-1.profile", "multiprocessors", "16"), "another device");
  expect_passed_over(store::contents(samples / "cpu-1.profile"), "another device");
  for (const char* wrong : {"", "0", "-1", "nan", "inf", "1,5"})
    expect_passed_over(sample_with("cuda-1.profile", "launch_us", wrong),
                       "its launch_us is missing or impossible");
  expect_passed_over(sample_with("cuda-1.profile", "major", "9.5"), "its major");
}

TEST_F(Profiles, ACpusServesAsManyThreadsAsWereMeasuredOrFewer) {
  put(home_ / "profiles" / file_name_of({.device = cpu_name()}),
      sample_with("cpu-1.profile", "device", cpu_name()));
  const auto with_threads = [before = omp_get_max_threads()](int threads) {
    omp_set_num_threads(threads);
    const Profile profile = cpu_profile();
    omp_set_num_threads(before);
    return profile;
  };
  EXPECT_EQ(with_threads(8).memory_bytes_per_us, 60e3);
  EXPECT_EQ(with_threads(2).memory_bytes_per_us, 20e3);
  EXPECT_EQ(with_threads(2).memory_gathers_per_us, 200);
  EXPECT_EQ(with_threads(2).device, "CPU, 2 threads");
  EXPECT_THAT(with_threads(9).source,
              testing::AllOf(StartsWith("typical"), HasSubstr("8 of these 9 threads")));
}

using Calibrating = WithStore;

TEST_F(Calibrating, TheFolderFollowsTheEnvironment) {
  const auto folder_with = [](const char* own, const char* data) {
    setenv("WARPFIT_HOME", own, 1);
    setenv("XDG_DATA_HOME", data, 1);
    setenv("HOME", "/nonexistent/home", 1);
    return store_folder();
  };
  EXPECT_EQ(folder_with("/own", "/data"), "/own");
  EXPECT_EQ(folder_with("off", "/data"), "");
  EXPECT_EQ(folder_with("", "/data"), "/data/warpfit");
  EXPECT_EQ(folder_with("", "relative"), "/nonexistent/home/.local/share/warpfit");
}

TEST_F(Calibrating, AFolderThatCannotBeWrittenIsRefusedWithAdvice) {
  put(home_ / "file", "");
  for (const fs::path& folder : {home_ / "file/below", fs::path("off")}) {
    use_store(folder);
    EXPECT_THAT([] { calibrate(Backend::cpu); }, ThrowsMessage<Error>(HasSubstr("set WARPFIT_HOME")));
  }
}

TEST_F(Calibrating, AFailedWriteLeavesNothingBehind) {
  put(home_ / "taken/file", "");
  EXPECT_THROW(store::write(home_ / "taken", "text"), Error);
  EXPECT_EQ(std::distance(fs::directory_iterator(home_), {}), 1);
}

TEST_F(Calibrating, OnCudaTheNextPlanUsesWhatWasStored) {
  if (!has_gpu()) GTEST_SKIP() << why_no_gpu();
  const Entries a = grid(30);
  EXPECT_THAT(SpmvPlan<double>(a.matrix()).explain().profile, testing::Not(HasSubstr("calibrated")));
  fs::path path;
  try {
    path = calibrate(Backend::cuda).path;
  } catch (const Error& error) {
    ASSERT_THAT(error.what(), HasSubstr("too busy"));
    GTEST_SKIP() << error.what();
  }
  EXPECT_THAT(SpmvPlan<double>(a.matrix()).explain().profile, HasSubstr(path));
  EXPECT_EQ(DeviceProfile::in_use().text(), store::contents(path));
  EXPECT_LT(gpu_profile().memory_bytes_per_us, gpu::attributes().peak_bytes_per_us);
}

TEST(Probes, OneThatEndsInAStallIsTakenAgainButNotForEver) {
  int looks = 0;
  const Repeated sleep = [](std::int64_t count) {
    std::this_thread::sleep_for(std::chrono::milliseconds(count));
  };
  Prober([&] { return ++looks == 2; }).quick_us(sleep);
  EXPECT_EQ(looks, 4);
  EXPECT_THAT([&] { Prober([] { return true; }).quick_us(sleep); },
              ThrowsMessage<Error>(HasSubstr("too busy")));
}

TEST(Probes, ACachesSizeLiesBetweenTheSizesTried) {
  const auto rate_at = [](double bytes) { return bytes <= 4 ? 100.0 : 20.0; };
  EXPECT_DOUBLE_EQ(size_at_rate(60, 1, 64, 4, rate_at), 8);
  EXPECT_DOUBLE_EQ(size_at_rate(10, 1, 64, 4, rate_at), 64);
}

TEST(Cards, AnUnmeasuredOneIsScaledAndSaysSo) {
  const Profile a100 = DeviceProfile::of_card("A100").record().profile;
  EXPECT_THAT(a100.source, StartsWith("not measured"));
  EXPECT_EQ(a100.doubt, 1.4);
  EXPECT_EQ(h100().doubt, 1);
  EXPECT_EQ(a100.cluster_blocks, 1);
  EXPECT_DOUBLE_EQ(a100.memory_bytes_per_us, h100().memory_bytes_per_us * 2039 / 3352);
  EXPECT_DOUBLE_EQ(a100.instructions_per_us, h100().instructions_per_us * 1410 / 1980);
  EXPECT_THAT([] { DeviceProfile::of_card("v100"); },
              ThrowsMessage<InputError>(HasSubstr("h100 h200 h100-pcie")));
  EXPECT_THROW(static_cast<void>(DeviceProfile::of_card("h100").text()), InputError);
}

TEST(StoredNumbers, AreWrittenAlikeAfterTheyAreRead) {
  EXPECT_EQ(store::text_of(36147512.5), "36147500");
  EXPECT_EQ(store::text_of(85017493504.0), "85017493504");
  EXPECT_EQ(store::text_of(0.07654612), "0.0765461");
  for (const double number : {3089401.7, 4921.0004, 0.6})
    EXPECT_EQ(store::text_of(store::number_of(store::text_of(number))), store::text_of(number));
}

TEST(Cards, APartOfAMeasuredOneIsNotTakenForIt) {
  const gpu::Attributes slice{h100().device, 9, 16, 64, 227 << 10, 1.98, 5e6, 0.4e6, 10e9};
  EXPECT_THAT(shipped_profile(slice).source, StartsWith("not measured"));
}

}  // namespace
}  // namespace warpfit::test
