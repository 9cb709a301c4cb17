#pragma once

#include <google/protobuf/text_format.h>

#include <stdexcept>
#include <string>

namespace perflab::test {

template <typename Message>
Message Proto(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) {
    throw std::runtime_error("not a " + message.GetTypeName() + ": " + text);
  }
  return message;
}

}  // namespace perflab::test
