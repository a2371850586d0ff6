#include "formats/type_json.hpp"

#include "ptxsig/json.hpp"
#include "ptxsig/limits.hpp"

namespace ptxsig::command {
namespace {

class TypeTree {
 public:
  explicit TypeTree(JsonWriter& json) : json_(json) {}

  enum class Place : std::uint8_t { parameter, member, behind_member };

  void write(const Type& type, Place place) {
    write_type_facts(json_.field_or_null("type", type.name), type);
    const bool is_indirect = type.kind == Kind::pointer || type.kind == Kind::function;
    if (type.element != nullptr) {
      (type.kind == Kind::pointer ? json_.key("pointee") : json_.key("element")).begin_object();
      write(*type.element, is_indirect && place == Place::member ? Place::behind_member : place);
      json_.end_object();
    }
    if (place == Place::behind_member) return;
    if (type.kind == Kind::structure) write_fields(type);
    if (type.enumerators.empty()) return;
    json_.key("enumerators").begin_array();
    for (const auto& [name, value] : type.enumerators)
      json_.begin_object().field("name", name).field("value", value).end_object();
    json_.end_array();
  }

  void write_fields(const Type& type) {
    // Structs that each hold two of the next have exponentially many.
    if (type.fields.empty() || type.fields.size() > fields_left_) return;
    fields_left_ -= type.fields.size();
    json_.key("fields").begin_array();
    for (const Field& field : type.fields) {
      write_field_place(json_.begin_object(), field);
      write(*field.type, Place::member);
      json_.end_object();
    }
    json_.end_array();
  }

 private:
  JsonWriter& json_;
  std::size_t fields_left_ = limits::fields_per_type;
};

}  // namespace

void write_host_type(JsonWriter& json, const Type& type) {
  TypeTree tree(json);
  tree.write(type, TypeTree::Place::parameter);
  if (type.kind == Kind::vector) tree.write_fields(type);
}

}  // namespace ptxsig::command
