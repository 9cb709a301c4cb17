// The readings are put together from what owners of such machines have published. None was taken
// by running the agent there.
#include "agent/machine/facts.h"

#include "absl/strings/str_format.h"
#include "agent/tasks/core_shares.h"
#include "tests/support/testing.h"

namespace perflab::agent {
namespace {

constexpr const char* kUbuntu =
    "PRETTY_NAME=\"Ubuntu 22.04 LTS\"\nNAME=\"Ubuntu\"\nVERSION_ID=\"22.04\"\n";
constexpr const char* kXeon =
    "processor\t: 0\nvendor_id\t: GenuineIntel\nmodel\t\t: 79\n"
    "model name\t: Intel(R) Xeon(R) CPU E5-1650 v4 @ 3.60GHz\n";

std::string ArmCoreInfo(const char* maker, const char* part) {
  return absl::StrFormat(
      "processor\t: 0\nBogoMIPS\t: 50.00\nCPU implementer\t: %s\nCPU architecture: 8\n"
      "CPU variant\t: 0x3\nCPU part\t: %s\nCPU revision\t: 1\n\n",
      maker, part);
}

std::string Summary(const v1::Facts& facts) {
  return absl::StrFormat("%s | %s | %s agent, %s jobs, %s machine", facts.os_version(),
                         facts.processor(), facts.agent_arch(), facts.arch(), facts.machine_arch());
}

std::string ArmName(const std::string& cpuinfo, const std::string& vendor,
                    const std::string& product = "", const std::string& soc = "") {
  return FactsFrom(
             LinuxReadings{"arm64", kUbuntu, "aarch64\n", cpuinfo, vendor + "\n", product, soc})
      .processor();
}

TEST(Facts, NamesTheChipAroundAnArmCore) {
  const std::string n1 = ArmCoreInfo("0x41", "0xd0c");
  EXPECT_EQ(ArmName(n1, "ADLINK", "AVA", "jep106:0a16:0001\n"), "Ampere Altra (Neoverse N1)");
  EXPECT_EQ(ArmName(n1, "Microsoft Corporation"), "Ampere Altra (Neoverse N1)");
  EXPECT_EQ(ArmName(n1, "Amazon EC2"), "AWS Graviton2 (Neoverse N1)");
  EXPECT_EQ(ArmName(n1, "QEMU"), "Neoverse N1");
  EXPECT_EQ(ArmName(ArmCoreInfo("0x41", "0xd40"), "Amazon EC2"), "AWS Graviton3 (Neoverse V1)");
  EXPECT_EQ(ArmName(ArmCoreInfo("0xc0", "0xac3"), ""), "AmpereOne");
  EXPECT_EQ(ArmName(ArmCoreInfo("0x61", "0x022") + ArmCoreInfo("0x61", "0x023"), ""), "Apple M1");
  EXPECT_EQ(ArmName(ArmCoreInfo("0x51", "0x805") + ArmCoreInfo("0x51", "0x804"),
                    "Microsoft Corporation", "Surface Pro X\n"),
            "Microsoft SQ1 or SQ2 (Kryo 4xx)");
  EXPECT_EQ(ArmName(ArmCoreInfo("0x41", "0xd05") + ArmCoreInfo("0x41", "0xd0b"), ""),
            "Cortex-A55 and Cortex-A76");
  EXPECT_EQ(ArmName(ArmCoreInfo("0x99", "0x123"), ""), "Arm implementer 0x99 part 0x123");
}

TEST(Facts, TellsLinuxsArchitectureFromTheProcesss) {
  EXPECT_EQ(Summary(FactsFrom(LinuxReadings{"x86", kUbuntu, "x86_64", kXeon})),
            "Ubuntu 22.04 | Intel(R) Xeon(R) CPU E5-1650 v4 @ 3.60GHz | x86 agent, x86 jobs, x64 "
            "machine");
  EXPECT_EQ(Summary(FactsFrom(LinuxReadings{
                "arm", "NAME=\"Alpine Linux\"\nVERSION_ID=3.13.5\n", "armv8l",
                "model name\t: ARMv8 Processor rev 1 (v8l)\n" + ArmCoreInfo("0x41", "0xd0c")})),
            "Alpine Linux 3.13.5 | Neoverse N1 | arm agent, arm jobs, arm64 machine");
  // A kernel too old to tell, and an emulator that answers for it.
  EXPECT_EQ(FactsFrom(LinuxReadings{"arm64", kUbuntu, "aarch64", kXeon}).os_version(),
            "Ubuntu 22.04 (emulated: arm64 on x64)");
}

TEST(Facts, ReadsWindowsOnRyzenAndSq1) {
  EXPECT_EQ(Summary(FactsFrom(WindowsReadings{"x86", 0x8664, "Windows 10 Pro", "19044",
                                              "AMD Ryzen 9 5900X 12-Core Processor            "})),
            "Windows 10 Pro build 19044 | AMD Ryzen 9 5900X 12-Core Processor | x86 agent, x64 "
            "jobs, x64 machine");
  EXPECT_EQ(Summary(FactsFrom(WindowsReadings{"x64", 0xaa64, "Windows 10 Pro", "22631",
                                              "Microsoft SQ1 @ 3.0 GHz"})),
            "Windows 11 Pro build 22631 | Microsoft SQ1 @ 3.0 GHz | x64 agent, arm64 jobs, arm64 "
            "machine");
  EXPECT_EQ(FactsFrom(WindowsReadings{.process_arch = "x64", .wine = "8.0"}).emulation(),
            "Wine 8.0");
}

TEST(Facts, SeesThroughRosetta) {
  EXPECT_EQ(Summary(FactsFrom(MacReadings{"arm64", "12.2.1", "Apple M1"})),
            "macOS 12.2.1 | Apple M1 | arm64 agent, arm64 jobs, arm64 machine");
  EXPECT_EQ(Summary(FactsFrom(MacReadings{"x64", "12.2.1", "Apple M1", true})),
            "macOS 12.2.1 (emulated: Rosetta) | Apple M1 | x64 agent, x64 jobs, arm64 machine");
}

TEST(Cores, AServerAndItsLoadShareNoCoreWhereThereAreEnough) {
  using Shares = std::pair<std::vector<int>, std::vector<int>>;
  const auto shares = [](const std::vector<int>& processors) {
    const CoreShares found = ShareCores(processors);
    return Shares(found.server, found.load);
  };
  EXPECT_EQ(shares({3}), Shares({3}, {3}));
  EXPECT_EQ(shares({0, 1}), Shares({0}, {1}));
  // Three cores of two threads.
  EXPECT_EQ(shares({0, 3, 1, 4, 2, 5}), Shares({0, 3, 1, 4}, {2, 5}));
}

}  // namespace
}  // namespace perflab::agent
