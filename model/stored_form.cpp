#include "model/stored_form.h"

namespace dp {
namespace {

using Json = nlohmann::json;

class ShapeCheck : public nlohmann::detail::json_sax_acceptor<Json> {
public:
  // NOLINTBEGIN(readability-identifier-naming): the library chooses these names.
  bool start_object(std::size_t /*size*/) { return ++depth_ <= kMaxDepth; }
  bool start_array(std::size_t /*size*/) { return ++depth_ <= kMaxDepth; }
  bool end_object() { return depth_-- > 0; }
  bool end_array() { return depth_-- > 0; }
  static bool number_float(double /*value*/, const std::string& /*text*/) { return false; }
  // NOLINTEND(readability-identifier-naming)

private:
  static constexpr unsigned kMaxDepth = 64;

  unsigned depth_ = 0;
};

} // namespace

Json parseMessagePack(std::string_view bytes) {
  ShapeCheck check;
  if (!Json::sax_parse(bytes, &check, Json::input_format_t::msgpack))
    throw Error("it is not a run that dp-hybrid stored");
  return Json::from_msgpack(bytes);
}

} // namespace dp
