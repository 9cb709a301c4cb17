#include "controller/dispatch/agent_link.h"

#include <gtest/gtest.h>

#include <future>

namespace perflab::controller {
namespace {

TEST(AgentLink, HoldsBackAnAgentThatDoesNotRead) {
  for (const bool reads_at_last : {true, false}) {
    AgentLink link;
    link.Send({});
    link.WaitForRoom();
    for (int sent = 0; sent < 1000; ++sent) link.Send({});
    auto room = std::async(std::launch::async, [&] { link.WaitForRoom(); });
    EXPECT_EQ(room.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
    if (reads_at_last) {
      EXPECT_EQ(link.TakeAll().size(), 1001);
    } else {
      link.Close();
    }
    room.get();
  }
}

}  // namespace
}  // namespace perflab::controller
